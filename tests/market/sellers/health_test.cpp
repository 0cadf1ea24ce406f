#include "market/sellers/health.hpp"

#include <doctest/doctest.h>

#include <type_traits>

namespace gridmarket {

static_assert(std::is_trivially_copyable_v<Health>);

TEST_CASE("one lost attempt raises doubt by Bayes' rule, and a second has a resource shunned") {
  const Time now{100s};
  Health health;
  health.observe(HealthSign::kFailedAttempt, now);
  CHECK(health.failing_chance(now) == doctest::Approx(0.012 / (0.012 + 0.0294)));
  CHECK_FALSE(health.probably_failing(now));
  health.observe(HealthSign::kMissedKeepAlive, now);
  CHECK(health.probably_failing(now));
  CHECK(health.failing_chance(health.shunned_until()) == doctest::Approx(0.5));
}

TEST_CASE("no run of failures shuns a resource for long, and successes clear it") {
  const Time now{100s};
  Health health;
  for (int i = 0; i < 1000; ++i) {
    health.observe(HealthSign::kFailedAttempt, now);
  }
  CHECK(health.probably_failing(now + 9s));
  CHECK_FALSE(health.probably_failing(now + 10s));
  health.observe(HealthSign::kSuccess, now);
  health.observe(HealthSign::kSuccess, now);
  CHECK_FALSE(health.probably_failing(now));
}

TEST_CASE("a long good record does not hide a resource that has begun to fail") {
  Health health;
  for (int i = 0; i < 1000; ++i) {
    health.observe(HealthSign::kSuccess, Time{1s});
  }
  health.observe(HealthSign::kFailedAttempt, Time{1s});
  health.observe(HealthSign::kFailedAttempt, Time{2s});
  CHECK(health.probably_failing(Time{2s}));
}

}  // namespace gridmarket
