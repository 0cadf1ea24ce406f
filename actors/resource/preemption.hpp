// Chooses the work that must give its cores back: to the resource's owner, a booking or a higher
// bid.
#pragma once

#include <set>

#include "actors/resource/capacity.hpp"
#include "actors/resource/contracts.hpp"

namespace gridmarket {

class Preemption {
 public:
  struct Victim {
    ContractId contract;
    Reason reason;
  };

  Preemption(Capacity& capacity, Contracts& contracts, const Rules& rules)
      : capacity_(capacity), contracts_(contracts), owner_first_(rules.owner_first) {}

  /// The cores that evictions could free for a buyer that is the owner, or that bids in an auction
  /// that pre-empts.
  std::int64_t evictable_cores(Party buyer, Price bid) const;
  /// Chooses tasks that free that many cores for the buyer, and no more than it needs: the lowest
  /// bids, and of those the youngest. Returns the highest of their bids.
  Price make_room(Party buyer, Price bid, std::int64_t cores);
  /// Under an auction that pre-empts, chooses the tasks whose bids the posted price has passed.
  void evict_underbids();

  /// The task has its cores only until `end`, when a booking needs them.
  void watch(const Contract& contract, Time end, Context& context);
  /// Call on Alarm::kGiveWay. Chooses the tasks whose cores are still needed.
  void give_way(Context& context);

  /// The tasks that have been chosen, for the resource to evict.
  std::vector<Victim> victims;

 private:
  bool preempts() const { return capacity_.auction && capacity_.auction->preempts(); }
  /// No bid counts as the price that the task pays.
  static Price bid_of(const Contract& contract) { return std::max(contract.bid, contract.price); }
  std::vector<const Contract*> evictable() const;
  std::vector<const Contract*> candidates(Party buyer, Price bid) const;

  Capacity& capacity_;
  Contracts& contracts_;
  bool owner_first_;
  /// By the time at which each must be asked to stop.
  std::set<std::pair<Time, ContractId>> watched_;
};

}  // namespace gridmarket
