#include "actors/resource/capacity.hpp"

#include <algorithm>

#include "market/matching/neighbourhood.hpp"

namespace gridmarket {

Capacity::Capacity(std::shared_ptr<const Listing> offered, const Rules& rules,
                   const Catalogue& catalogue)
    : listing(std::move(offered)),
      admission(catalogue.admission.make(rules.admission, rules)),
      schedule(catalogue.scheduler.make(rules.scheduler, rules, std::max(listing->cores, 1))),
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

void Capacity::take_on(const Entry& task, Duration limit, Time now) {
  schedule->add(task, now);
  admission->accepted(task);
  add_backlog(task.cores, limit, now);
}

void Capacity::let_go(const ContractId& contract, int cores, Duration unused, Time now) {
  schedule->remove(contract, now);
  admission->ended(contract);
  add_backlog(cores, -unused, now);
}

void Capacity::add_backlog(int cores, Duration length, Time now) {
  const double load = schedule->load();
  const double seconds =
      to_seconds(backlog.at(now)) + to_seconds(length) * cores / schedule->cores();
  backlog = {now, load, from_seconds(load > 0 ? std::max(seconds, 0.0) : 0)};
  if (Neighbourhood* neighbourhood = admission->neighbourhood()) {
    neighbourhood->note_own(backlog);
  }
}

Cause Capacity::closed_to(Party buyer) const {
  if (draining) {
    return Cause::kDraining;
  }
  return listing->sells_to(buyer) ? Cause::kNone : Cause::kNotForSale;
}

}  // namespace gridmarket
