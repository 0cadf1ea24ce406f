// The adverts that a resource holds, and the order in which it serves them.
#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>
#include <map>

#include "protocols/trade.hpp"

namespace gridmarket {

struct AdvertRank {
  /// Adverts of one class are served by their owners' fair shares.
  struct Class {
    /// The resource's own owner goes first.
    bool foreign = true;
    /// It cannot pay the posted price, so it cannot be called for until that falls.
    bool underbid = false;
    /// How far its bid is above the base price, as the auction weighs it. No bid counts as 0.
    std::int64_t negated_premium = 0;
    Time deadline = kNever;

    auto operator<=>(const Class&) const = default;
  };

  Class service_class;
  Party owner = kNobody;
  std::int64_t negated_priority = 0;
  /// An array's age counts from its last task taken, so that an owner's arrays take turns.
  Time since;
  std::uint64_t arrival = 0;

  auto operator<=>(const AdvertRank&) const = default;
};

struct QueuedAdvert {
  /// The buyer and the job, as the ID of the job's first item.
  ContractId job;
  Party owner = kNobody;
  Demand demand;
  std::uint32_t count = 0;
  /// How many of those tasks we have called for, and hold room for.
  std::uint32_t called = 0;
  Price price;
  Time called_at;
  Time arrived;
  /// When the weight of its bid is next due to change.
  Time reweigh_at = kNever;
  /// The highest bid that has been evicted for it.
  Price displaced;
  Duration typical_run = kForever;
  /// As in its Advert.
  bool yields = false;
  std::uint32_t evictions = 0;
  Price ceiling = Price::unlimited();
  /// Whether a Defer has answered the latest Advert.
  bool deferred = false;
  /// The same, while it was behind another that waits.
  bool told_of_booking = false;
  /// The same, while its bid was below the posted price.
  bool told_of_price = false;

  Price bid() const { return std::min(demand.bid, ceiling); }
  Price most_payable() const { return demand.bid > Price{} ? bid() : ceiling; }
  std::uint32_t uncalled() const { return count - called; }
};

using QueuedAdverts = std::map<AdvertRank, QueuedAdvert>;

/// Visits the adverts by class, and within a class the owner with the lowest score first. Only the
/// advert that `next` last gave may be erased meanwhile.
class AdvertWalk {
 public:
  using Place = QueuedAdverts::iterator;
  using Score = std::function<double(const QueuedAdvert&)>;

  AdvertWalk(QueuedAdverts& adverts, Score score)
      : adverts_(adverts), score_(std::move(score)), next_class_(adverts.begin()) {}

  /// The map's end once all have been visited.
  Place next();
  /// Has the last advert visited again, once its owner's turn comes back.
  void revisit() { following_ = current_; }
  /// How many other owners wait in the class of the last advert.
  std::int64_t rivals() const { return std::ssize(heads_); }

 private:
  /// An owner's first advert that has not been visited.
  struct Head {
    double score = 0;
    Place place;

    /// Is served later. Among equal scores the oldest goes first.
    bool operator<(const Head& other) const {
      return std::tie(score, place->first.since, place->first.arrival) >
             std::tie(other.score, other.place->first.since, other.place->first.arrival);
    }
  };

  void enter_next_class();

  QueuedAdverts& adverts_;
  Score score_;
  Place next_class_;
  /// A heap.
  boost::container::small_vector<Head, 8> heads_;
  Place current_ = adverts_.end();
  /// The next advert of the same owner and class as the current one, or the end.
  Place following_ = adverts_.end();
};

}  // namespace gridmarket
