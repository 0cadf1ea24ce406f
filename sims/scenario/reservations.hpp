// A scenario's [[reservation]] tables.
#pragma once

#include "formats/settings/table.hpp"
#include "sims/scenario/scenario.hpp"

namespace gridmarket::sims {

/// Once the scenario has its users and resources. Throws InputError.
void read_reservation(formats::Table& table, Scenario& scenario);

/// Puts each reservation's tasks under it, once the scenario has them. Throws InputError.
void attach_reservations(Scenario& scenario);

}  // namespace gridmarket::sims
