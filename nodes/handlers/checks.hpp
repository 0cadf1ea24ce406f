// What a job or a reservation is checked for before the broker hears of it. Each throws the cause.
#pragma once

#include "nodes/control/job_requests.hpp"
#include "nodes/control/reservation_requests.hpp"
#include "nodes/node.hpp"

namespace gridmarket::nodes {

/// The members named by --on, within node.toml's buy_from; empty is all.
std::vector<Party> allowed_sellers(const NodeEnvironment& environment,
                                   const std::vector<std::string>& on);
void check_requirement(const Node& node, const Requirement& requirement);
/// That this node asked for the reservation, and still has it.
void check_holding(const Node& node, ReservationId id);
/// That not every seller who could run the job asks, even when idle, more than it would pay.
void check_price(const Node& node, const Demand& demand, const TaskSpec& spec);

/// These refuse what the command line would never send, but another program may.
void check_fields(const SubmitRequest& request);
void check_fields(const ReserveRequest& request);
void check_field(std::string_view name, bool holds, std::string_view wanted);

/// Adds it to the requirement. Throws InputError if no member has it.
void require_architecture(const Node& node, const std::string& architecture,
                          Requirement& requirement);

}  // namespace gridmarket::nodes
