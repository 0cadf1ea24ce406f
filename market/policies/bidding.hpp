// The `bidding` slot: how much of the most that a user would pay its broker bids.
#pragma once

#include <memory>

#include "market/rules.hpp"
#include "market/values/random.hpp"

namespace gridmarket {

/// One policy bids for all of a broker's jobs. A job's `limit` is the bid that its user gave.
class Bidding {
 public:
  virtual ~Bidding() = default;

  /// It is asked again from time to time while the job waits. The broker keeps the answer within
  /// the limit.
  virtual Price bid(Price limit, Random& random) = 0;

  /// A seller has accepted a task at this price.
  virtual void note_purchase(Price /*price*/, Random& /*random*/) {}
  /// A job has waited since its last bid, and is about to bid again.
  virtual void note_failure(Price /*limit*/, Random& /*random*/) {}
};

std::unique_ptr<Bidding> make_zic_bidding(const Rules& rules);
std::unique_ptr<Bidding> make_zip_bidding(const Rules& rules);

}  // namespace gridmarket
