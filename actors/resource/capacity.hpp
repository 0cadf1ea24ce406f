// A resource's cores and the policies over them: what it would take on, and at what price.
#pragma once

#include "actors/resource/load_meter.hpp"
#include "market/books/tariff.hpp"
#include "market/catalogue.hpp"
#include "market/scheduling/backlog.hpp"
#include "protocols/trade.hpp"

namespace gridmarket {

struct Capacity {
  Capacity(std::shared_ptr<const Listing> offered, const Rules& rules, const Catalogue& catalogue);

  /// Takes a new listing, and adds to it whether it discounts or drains.
  void relist(std::shared_ptr<const Listing> offered);

  /// A demand as the schedule sees it, were it to start at `start`.
  Entry entry(const ContractId& contract, const Demand& demand, Time start) const;
  /// Lets a task with no estimate start on cores that a booking needs later, by cutting its span.
  /// Returns whether it did. The task must then give way, if it is still running.
  bool fit_before_booking(Entry& task, const Demand& demand, Time now) const;
  Verdict judge(const Entry& task, Time now) const;
  Quote quote(const Inquiry& inquiry, Party buyer, Time now) const;
  void take_on(const Entry& task, Duration limit, Time now);
  /// `unused` is what the task leaves of its limit.
  void let_go(const ContractId& contract, int cores, Duration unused, Time now);
  Price price_for(Party buyer) const { return listing->free_to(buyer) ? Price{} : tariff.price(); }
  PowerReading power() const { return load_meter.read(load()); }
  /// The cores of all accepted, unfinished tasks, and the same over its own cores.
  std::int64_t demand() const { return schedule->demand() + booked_demand; }
  double load() const { return static_cast<double>(demand()) / schedule->cores(); }
  /// Why nothing is sold to this buyer, or kNone.
  Cause closed_to(Party buyer) const;

  std::shared_ptr<const Listing> listing;
  const std::unique_ptr<Admission> admission;
  const std::unique_ptr<Schedule> schedule;
  Tariff tariff;
  /// Null where every task pays the posted price.
  const std::unique_ptr<Auction> auction;
  LoadMeter load_meter{*listing};
  Backlog backlog;
  /// The cores of the tasks under bookings, of which the schedule knows nothing.
  std::int64_t booked_demand = 0;
  /// The price of the task that it accepted last.
  Price last_sale;
  bool draining = false;
  /// It drains, and starts no task under a booking either.
  bool shutting_down = false;

 private:
  void add_backlog(int cores, Duration length, Time now);
};

// Every quote needs these.

inline Entry Capacity::entry(const ContractId& contract, const Demand& demand, Time start) const {
  const Duration span =
      listing->longest_run(demand, start) + listing->staging_time(demand.transfer);
  Entry entry{contract, demand.cores, span, kNever, demand.bid};
  if (demand.deadline != kNever) {
    entry.due = demand.deadline - listing->latency;
    entry.promised = admission->promises();
  }
  return entry;
}

inline Verdict Capacity::judge(const Entry& task, Time now) const {
  if (task.cores > std::min(listing->cores, schedule->cores())) {
    return {kNever, Cause::kNoMatch};
  }
  return admission->judge(task, *schedule, now);
}

inline Cause Capacity::closed_to(Party buyer) const {
  if (draining) {
    return Cause::kDraining;
  }
  return listing->sells_to(buyer) ? Cause::kNone : Cause::kNotForSale;
}

inline Quote Capacity::quote(const Inquiry& inquiry, Party buyer, Time now) const {
  const Cause closed = closed_to(buyer);
  const Verdict verdict = closed == Cause::kNone ? judge(entry({buyer}, inquiry.demand, now), now)
                                                 : Verdict{kNever, closed};
  return {.job = inquiry.job,
          .round = inquiry.round,
          .price = price_for(buyer),
          .load = load(),
          .finish = std::min(verdict.finish + listing->latency, kNever),
          .refusal = verdict.refusal,
          .power = power(),
          .backlog = backlog.at(now)};
}

}  // namespace gridmarket
