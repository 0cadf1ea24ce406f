#include "actors/resource/advert_auction.hpp"

#include <cmath>

namespace gridmarket {
namespace {

/// A bid is weighed again once its slack has fallen by this part of itself and the task's length.
constexpr int kWeighingsPerLength = 12;
/// The search for a winner's rival takes any bid once it has skipped this many.
constexpr int kMostBidsSkipped = 250;

/// A task with no estimate has no latest start, and so counts as one with no deadline.
bool has_latest_start(const Demand& demand) {
  return demand.deadline != kNever && !demand.open_ended();
}

struct LosingBid {
  /// As the auction weighs it.
  std::int64_t premium = 0;
  Price bid;
};

/// Of the first advert of another owner that could use the free cores, and will not get any.
LosingBid best_losing_bid(const QueuedAdvert& winner, const QueuedAdverts& adverts,
                          std::int64_t room) {
  const std::int64_t widest = std::max<std::int64_t>(room, winner.demand.cores);
  int skipped = 0;
  for (auto place = adverts.begin(); place != adverts.end();) {
    const AdvertRank::Class& rank = place->first.service_class;
    const QueuedAdvert& queued = place->second;
    if (rank.foreign && (rank.underbid || rank.negated_premium >= 0)) {
      break;
    }
    if (queued.demand.cores > widest && ++skipped <= kMostBidsSkipped) {
      ++place;
      continue;
    }
    room -= std::int64_t{queued.uncalled()} * queued.demand.cores;
    if (room >= 0 || queued.uncalled() == 0) {
      ++place;
    } else if (rank.foreign && (queued.owner != winner.owner || ++skipped > kMostBidsSkipped)) {
      return {-rank.negated_premium, queued.bid()};
    } else {
      place = adverts.upper_bound({rank, queued.owner, INT64_MAX});
    }
  }
  return {};
}

}  // namespace

std::int64_t AdvertAuction::weigh(QueuedAdvert& queued, const Entry& task, Time now) {
  forget(queued);
  const std::int64_t premium = queued.bid().millionths - capacity_.listing->base_price.millionths;
  const Auction* auction = capacity_.auction.get();
  if (auction == nullptr || premium <= 0) {
    return premium;
  }
  double weight = auction->weight(HUGE_VAL);
  if (has_latest_start(queued.demand)) {
    const Duration span = std::max(task.span, 1us);
    const Duration slack = std::max(task.due - now - span, 0us);
    // The weight is that at the end of the step, so that in its last step a bid counts in full.
    const Duration step = std::min(slack, (slack + span) / kWeighingsPerLength);
    weight = auction->weight(to_seconds(slack - step) / to_seconds(span));
    // The last weighing finds that the task is too late, and so no longer a rival to others.
    queued.reweigh_at = now + 1us + (weight < 1 ? step : slack);
    reweighings_.emplace(queued.reweigh_at, queued.job);
  }
  return weight < 1 ? std::llround(std::ceil(weight * static_cast<double>(premium))) : premium;
}

std::optional<ContractId> AdvertAuction::take_stale(Time now) {
  if (reweighings_.empty() || reweighings_.begin()->first > now) {
    return std::nullopt;
  }
  return reweighings_.extract(reweighings_.begin()).value().second;
}

void AdvertAuction::forget(QueuedAdvert& queued) {
  if (queued.reweigh_at != kNever) {
    reweighings_.erase({std::exchange(queued.reweigh_at, kNever), queued.job});
  }
}

Price AdvertAuction::price_of(const QueuedAdvert& winner, const QueuedAdverts& adverts,
                              std::int64_t room, Time now) const {
  const Price posted = capacity_.price_for(winner.job.buyer);
  const Price bid = winner.bid();
  const Auction* auction = capacity_.auction.get();
  if (auction == nullptr || bid <= posted || capacity_.listing->free_to(winner.job.buyer)) {
    return posted;
  }
  // The rival's price is the least that the winner could have bid and won, had it waited until its
  // bid counted for the most. So there is little to gain by bidding low and waiting. A distant
  // deadline counts as none, or everyone would give one for the discount.
  const bool soon_urgent = has_latest_start(winner.demand) && now >= winner.demand.urgent_from();
  const LosingBid loser = best_losing_bid(winner, adverts, room);
  const double needed =
      static_cast<double>(capacity_.listing->base_price.millionths) +
      static_cast<double>(loser.premium) / auction->weight(soon_urgent ? 0 : HUGE_VAL);
  const Price beaten =
      needed < static_cast<double>(loser.bid.millionths) ? Price{std::llround(needed)} : loser.bid;
  return auction->charge({bid, std::clamp(std::max(beaten, winner.displaced), posted, bid), posted,
                          winner.arrived < now});
}

}  // namespace gridmarket
