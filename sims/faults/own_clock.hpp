// A simulated party's clock, which may be ahead of the true one and run at another rate.
#pragma once

#include "protocols/fact.hpp"
#include "protocols/message.hpp"

namespace gridmarket::sims {

struct OwnClock {
  Duration offset{};
  /// Seconds gained in a second.
  double drift = 0;

  Duration lead_at(Time now) const {
    return offset +
           Duration{std::llrint(drift * static_cast<double>(now.time_since_epoch().count()))};
  }
  /// The first true time at which it shows `own` or later.
  Time when_it_shows(Time own) const;
};

/// Moves every time that it holds but kNever, as a link between nodes does by their clocks' gap.
void shift_times(Message& message, Duration shift);
void shift_times(Fact& fact, Duration shift);

}  // namespace gridmarket::sims
