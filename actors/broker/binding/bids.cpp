#include "actors/broker/binding/bids.hpp"

#include <algorithm>

namespace gridmarket {

std::vector<Party> closest_of(const BrokerState& broker, const Job& job,
                              const std::vector<const Listing*>& sellers) {
  const Degrees degrees = broker.matching.degrees(job, sellers);
  const double highest = degrees.graded.empty() ? 1 : std::ranges::max(degrees.graded);
  std::vector<Party> closest;
  for (std::size_t place = 0; place < sellers.size(); ++place) {
    if (degrees[place] == highest) {
      closest.push_back(sellers[place]->party);
    }
  }
  return closest;
}

Bid bid_for(const BrokerState& broker, const Job& job, const std::vector<Party>& only,
            Context& context) {
  std::shared_ptr<const TaskSpec> spec = job.submission().spec;
  if (!only.empty() || !job.spec().payload.empty()) {
    TaskSpec shown = job.spec();
    shown.sellers = only.empty() ? shown.sellers : only;
    shown.payload.clear();
    spec = std::make_shared<const TaskSpec>(std::move(shown));
  }
  // A job that wins cores and has no credit for them must not keep the head of the line.
  const Time since = job.waits.cause == Cause::kCredit ? context.now() : job.submission().time;
  return {ReservationId{context.secret()},
          job.id(),
          since,
          job.demand(),
          broker.ceiling_for(job.demand().bid),
          std::min(job.unspent(), broker.payables.unspent()),
          std::move(spec),
          broker.sellers_to_avoid(job, context.now())};
}

namespace {

Reason overbid(const BrokerState& broker, const Job& job,
               const std::vector<const Listing*>& sellers, Time now) {
  const Demand& demand = job.demand();
  if (demand.bid == Price{}) {
    return {};
  }
  const Duration run = demand.open_ended()
                           ? kShortestPurchase
                           : at_speed(demand.estimate, broker.directory->fastest_speed());
  const Money least = cost_of(demand.bid, demand.cores, run);
  const auto is_free = [&](const Listing* seller) { return seller->free_to(broker.party); };
  const auto has_limit_for = [&](const Listing* seller) {
    return hold_for(demand.bid, demand.cores, seller->run_limit(demand, now),
                    demand.open_ended()) <= broker.payables.limit(seller->party);
  };
  if (std::ranges::any_of(sellers, is_free)) {
    return {};
  }
  if (least > broker.payables.unspent()) {
    return because(Cause::kFunds, "its bid is beyond its user's funds");
  }
  if (least > job.unspent()) {
    return because(Cause::kBudget, "its bid is beyond its budget");
  }
  if (std::ranges::none_of(sellers, has_limit_for)) {
    return because(Cause::kCredit,
                   "its bid is beyond the credit limit; see 'gridmarket credit PEER LIMIT'");
  }
  return {};
}

}  // namespace

bool refuse_overbid(BrokerState& broker, Job& job, const std::vector<const Listing*>& sellers,
                    Context& context) {
  const Reason reason = overbid(broker, job, sellers, context.now());
  if (reason.cause != Cause::kNone) {
    broker.task_table.give_up(job, Outcome::kUnplaced, reason, context);
  }
  return reason.cause != Cause::kNone;
}

}  // namespace gridmarket
