// The auction that a resource holds among its adverts: how their bids rank, and what each pays.
#pragma once

#include <set>

#include "actors/resource/advert_order.hpp"
#include "actors/resource/capacity.hpp"

namespace gridmarket {

class AdvertAuction {
 public:
  explicit AdvertAuction(const Capacity& capacity) : capacity_(capacity) {}

  /// For an advert with a bid: by how much that counts as above the base price, in millionths.
  /// `take_stale` gives the advert's job once this must be worked out again.
  std::int64_t weigh(QueuedAdvert& queued, const Entry& task, Time now);
  /// The job of an advert whose weight is out of date, if there is one.
  std::optional<ContractId> take_stale(Time now);
  void forget(QueuedAdvert& queued);

  bool is_underbid(const QueuedAdvert& queued) const {
    return queued.most_payable() < capacity_.price_for(queued.job.buyer);
  }
  /// The price of a call for `winner`, while `room` cores are free.
  Price price_of(const QueuedAdvert& winner, const QueuedAdverts& adverts, std::int64_t room,
                 Time now) const;

 private:
  const Capacity& capacity_;
  std::set<std::pair<Time, ContractId>> reweighings_;
};

}  // namespace gridmarket
