#include "market/sellers/health.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gridmarket {
namespace {

constexpr double kUsualFailingChance = 0.02;
constexpr double kShunningChance = 0.5;
constexpr Duration kHealthHalfLife = 10s;

/// The chance of each HealthSign in each state.
struct SignChance {
  double sound;
  double failing;
};
constexpr std::array<SignChance, 3> kSignChances{{{0.94, 0.04}, {0.03, 0.6}, {0.03, 0.36}}};

}  // namespace

void Health::observe(HealthSign sign, Time now) {
  // A resource may break at any moment, so no run of successes earns more than the usual trust.
  const double before = std::max(failing_chance(now), kUsualFailingChance);
  const auto [sound, failing] = kSignChances.at(static_cast<std::size_t>(sign));
  const double after = before * failing / (before * failing + (1 - before) * sound);

  // And it may mend at any moment, so no run of failures makes it certain.
  excess_ = std::min(after, 1 - kUsualFailingChance) - kUsualFailingChance;
  observed_ = now;
  if (sign != HealthSign::kMissedKeepAlive) {
    lost_latest_ = sign == HealthSign::kFailedAttempt;
  }
  shunned_until_ = now;
  if (after > kShunningChance) {
    const double half_lives = std::log2(excess_ / (kShunningChance - kUsualFailingChance));
    shunned_until_ += from_seconds(half_lives * to_seconds(kHealthHalfLife));
  }
}

double Health::failing_chance(Time now) const {
  const double half_lives = to_seconds(now - observed_) / to_seconds(kHealthHalfLife);
  return kUsualFailingChance + excess_ * std::exp2(-std::max(half_lives, 0.0));
}

}  // namespace gridmarket
