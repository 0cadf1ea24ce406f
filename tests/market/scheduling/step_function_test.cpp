#include "market/scheduling/step_function.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "market/values/random.hpp"

namespace gridmarket {

TEST_CASE("a step function agrees with a table as it grows three levels deep and empties again") {
  constexpr int kMoments = 3000;
  Random random = random_stream(1, 0);
  StepFunction steps;
  std::vector<int> changes(kMoments);
  const auto change = [&](std::uint32_t moment, int by) {
    steps.add(Time{Duration{moment}}, by);
    changes[moment] += by;
  };
  const auto compare = [&] {
    std::vector<int> values(kMoments);
    std::partial_sum(changes.begin(), changes.end(), values.begin());
    const std::uint32_t from = random_below(random, kMoments);
    const int limit = values[from] + static_cast<int>(random_below(random, 41)) - 20;
    const auto first = [&](auto wanted) {
      for (std::uint32_t moment = from + 1; moment < kMoments; ++moment) {
        if (changes[moment] != 0 && wanted(values[moment])) {
          return Time{Duration{moment}};
        }
      }
      return kNever;
    };
    const Time time{Duration{from}};
    REQUIRE(steps.at(time) == values[from]);
    REQUIRE(steps.most() == std::max(0, std::ranges::max(values)));
    REQUIRE(steps.next_step(time) == first([](int) { return true; }));
    REQUIRE(steps.next_above(time, limit) == first([&](int value) { return value > limit; }));
    REQUIRE(steps.next_within(time, limit) == first([&](int value) { return value <= limit; }));
  };

  for (int round = 0; round < 4000; ++round) {
    change(random_below(random, kMoments), random_below(random, 2) == 0 ? -2 : 2);
    compare();
  }
  for (std::uint32_t round = 0; round < kMoments; ++round) {
    const std::uint32_t moment = round * 7 % kMoments;
    change(moment, -changes[moment]);
    compare();
  }
  CHECK(steps.empty());
}

}  // namespace gridmarket
