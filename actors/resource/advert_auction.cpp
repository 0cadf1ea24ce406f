#include "actors/resource/advert_auction.hpp"

#include <cmath>

namespace gridmarket {
namespace {

/// A bid is weighed again once its slack has fallen by this part of itself and the task's length.
constexpr int kWeighingsPerLength = 12;
/// The search for a winner's rival gives up after this many different bids of the winner's owner.
constexpr int kMostOwnBidsSkipped = 250;

/// A task with no estimate has no latest start, and so counts as one with no deadline.
bool has_latest_start(const Demand& demand) {
  return demand.deadline != kNever && !demand.open_ended();
}

/// The premium of the first advert of another owner for which the free cores will not do, or 0.
std::int64_t best_losing_premium(const QueuedAdvert& winner, const QueuedAdverts& adverts,
                                 std::int64_t room) {
  int skipped = 0;
  for (auto place = adverts.begin(); place != adverts.end();) {
    const AdvertRank::Class& rank = place->first.service_class;
    const QueuedAdvert& queued = place->second;
    if (rank.foreign && (rank.underbid || rank.negated_premium >= 0)) {
      return 0;
    }
    room -= std::int64_t{queued.uncalled()} * queued.demand.cores;
    if (room >= 0 || queued.uncalled() == 0) {
      ++place;
    } else if (rank.foreign && (queued.owner != winner.owner || ++skipped > kMostOwnBidsSkipped)) {
      return -rank.negated_premium;
    } else {
      place = adverts.upper_bound({rank, queued.owner, INT64_MAX});
    }
  }
  return 0;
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
  // bid counted for the most. So there is nothing to gain by bidding low and waiting.
  const double most_weight = auction->weight(has_latest_start(winner.demand) ? 0 : HUGE_VAL);
  const double rival = capacity_.listing->base_price.credits() +
                       Price{best_losing_premium(winner, adverts, room)}.credits() / most_weight;
  const Price beaten = rival < bid.credits() ? Price::from_credits(rival) : bid;
  return auction->charge({bid, std::clamp(std::max(beaten, winner.displaced), posted, bid), posted,
                          winner.arrived < now});
}

}  // namespace gridmarket
