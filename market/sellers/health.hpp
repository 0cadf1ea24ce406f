// The chance that a resource is failing, by a hidden Markov model of two states: sound and failing.
#pragma once

#include <cstdint>

#include "market/values/time.hpp"

namespace gridmarket {

/// An answered keep-alive is no sign: a resource that fails every job answers them too.
enum class HealthSign : std::uint8_t { kSuccess, kFailedAttempt, kMissedKeepAlive };

class Health {
 public:
  void observe(HealthSign sign, Time now);

  /// Without news it drifts back to the usual chance, so nobody is shunned for long.
  double failing_chance(Time now) const;
  bool probably_failing(Time now) const { return now < shunned_until_; }
  /// When the chance falls to a half: at most 10 s after the last sign.
  Time shunned_until() const { return shunned_until_; }
  Time observed() const { return observed_; }
  /// Whether the last attempt that ended there was lost, however long ago.
  bool lost_latest() const { return lost_latest_; }

 private:
  /// Over the usual chance, at the last sign.
  double excess_ = 0;
  Time observed_;
  Time shunned_until_;
  bool lost_latest_ = false;
};

}  // namespace gridmarket
