#include "actors/resource/reporter.hpp"

#include <algorithm>

namespace gridmarket {

Reporter::Reporter(const RoleConfig& config, const Capacity& capacity)
    : capacity_(capacity), periodic_timer_(Alarm::kReport, config.rules->keep_alive) {
  if (reports_to_site(*config.rules)) {
    // A node's own server finds the keeper, and passes the reports on.
    keeper_ = capacity.listing->keeper != kNobody ? capacity.listing->keeper : config.informant;
  }
}

void Reporter::on(const Watch& /*watch*/, Address reader, Context& context) {
  on(Unwatch{}, reader, context);
  if (watchers_.size() == kMaxWatchers) {
    return;
  }
  const Time now = context.now();
  if (!has_readers()) {
    last_ = state(now);
  }
  watchers_.push_back({reader, now + kPeriodsPerWatch * periodic_timer_.period()});
  context.send(reader, Report{state(now)});
  periodic_timer_.keep(context);
}

void Reporter::on(const Unwatch& /*unwatch*/, Address reader, Context& /*context*/) {
  std::erase_if(watchers_, [&](const Watcher& watcher) { return watcher.address == reader; });
}

void Reporter::beat(Context& context) {
  const Time now = context.now();
  periodic_timer_.beat(now);
  std::erase_if(watchers_, [&](const Watcher& watcher) { return watcher.until < now; });
  if (has_readers()) {
    report(context);
  }
}

NodeState Reporter::state(Time now) const {
  return {capacity_.listing->party, now,
          capacity_.tariff.price(), capacity_.load(),
          capacity_.power(),        capacity_.backlog.at(now),
          capacity_.last_sale};
}

void Reporter::report(Context& context) {
  last_ = state(context.now());
  for (const Watcher& watcher : watchers_) {
    context.send(watcher.address, Report{last_});
  }
  if (keeper_ != kNobody) {
    context.send(information_server_of(keeper_), Report{last_});
  }
  periodic_timer_.keep(context);
}

}  // namespace gridmarket
