#include "actors/resource/capacity.hpp"

#include <algorithm>

namespace gridmarket {

Capacity::Capacity(std::shared_ptr<const Listing> offered, const Rules& rules,
                   const Catalogue& catalogue)
    : listing(std::move(offered)),
      schedule(catalogue.scheduler.make(rules.scheduler, rules, std::max(listing->cores, 1))),
      admission(catalogue.admission.make(rules.admission, rules)),
      tariff(catalogue.make_pricing(rules)) {}

Entry Capacity::entry(const ContractId& contract, const Demand& demand, Time start) const {
  const Duration span = listing->run_limit(demand, start) + listing->staging_time(demand.transfer);
  Entry entry{contract, demand.cores, span, kNever, demand.bid};
  if (demand.deadline != kNever) {
    entry.due = demand.deadline - listing->latency;
    entry.promised = admission->promises();
  }
  return entry;
}

Verdict Capacity::judge(const Entry& task, Time now) const {
  if (task.cores > std::min(listing->cores, schedule->cores())) {
    return {kNever, Cause::kNoMatch};
  }
  return admission->judge(task, *schedule, now);
}

Cause Capacity::closed_to(Party buyer) const {
  if (draining) {
    return Cause::kDraining;
  }
  return listing->sells_to(buyer) ? Cause::kNone : Cause::kNotForSale;
}

}  // namespace gridmarket
