// Keeps a buyer from taking the others' turns with what costs nothing: adverts, and lost attempts.
#pragma once

#include <algorithm>

#include "market/shares.hpp"
#include "market/values/time.hpp"

namespace gridmarket {

/// Of all buyers together.
inline constexpr std::size_t kMostSharedNotices = 200'000;

class Turns {
 public:
  /// The buyer's adverts count as submitted at this time, with no bid or deadline, until it comes.
  Time set_back_until(Party buyer) const {
    const Conduct* conduct = find_in(conduct_, buyer);
    return conduct != nullptr ? conduct->set_back_until : Time{};
  }

  /// The resource has stood idle for this long, for the buyer's sake. Returns whether that sets
  /// the buyer back, which takes idling for over half the time.
  bool note_idling(Party buyer, Duration idle, Time now) {
    Conduct& conduct = conduct_[buyer];
    const Duration forgiven = (now - std::exchange(conduct.noted, now)) / 2;
    conduct.idling = std::min(std::max(conduct.idling - forgiven, Duration{}) + idle, kMostIdling);
    if (conduct.idling < kMostIdling || now < conduct.set_back_until) {
      return false;
    }
    conduct.set_back_until = now + kSetback;
    return true;
  }

  Shares notices{kMostSharedNotices};

 private:
  static constexpr Duration kMostIdling = 5s;
  static constexpr Duration kSetback = 30s;

  struct Conduct {
    Duration idling{};
    Time noted;
    Time set_back_until;
  };

  IdMap<Party, Conduct> conduct_;
};

}  // namespace gridmarket
