#include "actors/resource/capacity.hpp"

#include <algorithm>

#include "market/matching/neighbourhood.hpp"

namespace gridmarket {

Capacity::Capacity(std::shared_ptr<const Listing> offered, const Rules& rules,
                   const Catalogue& catalogue)
    : listing(std::move(offered)),
      admission(catalogue.admission.make(rules.admission, rules)),
      schedule(catalogue.scheduler.make(rules.scheduler, rules, std::max(listing->cores, 1))),
      tariff(catalogue.make_pricing(rules)),
      auction(catalogue.auction.make(rules.auction, rules)) {
  relist(listing);
}

void Capacity::relist(std::shared_ptr<const Listing> offered) {
  listing = std::move(offered);
  if (tariff.discounts() || draining) {
    auto marked = std::make_shared<Listing>(*listing);
    marked->discounts = tariff.discounts();
    marked->draining = draining;
    listing = std::move(marked);
  }
  load_meter.relist(*listing);
  schedule->widen(listing->cores);
}

bool Capacity::fit_before_booking(Entry& task, const Demand& demand, Time now) const {
  if (!demand.open_ended() || demand.deadline != kNever) {
    return false;
  }
  const Time needed = schedule->idle_until(task.cores, now);
  // The task gets at least as long to work as it is given to stop.
  const bool cuts = needed != kNever && needed - now < task.span &&
                    needed - now >= 2 * stop_grace(demand.checkpoints);
  task.span = cuts ? needed - now : task.span;
  return cuts;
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

}  // namespace gridmarket
