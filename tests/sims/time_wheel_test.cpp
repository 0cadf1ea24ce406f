#include "sims/time_wheel.hpp"

#include <doctest/doctest.h>

#include <map>

#include "market/values/random.hpp"

namespace gridmarket::testing {
namespace {

TEST_CASE("a wheel gives items up by time and then by arrival, as an ordered multimap does") {
  struct Item {
    Time time;
    int serial = 0;
  };
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Random random = random_stream(seed, 0);
    Time now{-3s};
    sims::TimeWheel<Item> wheel(now);
    std::multimap<Time, int> model;
    for (int serial = 0; serial < 2000 || !model.empty(); ++serial) {
      if (serial < 2000 && (model.empty() || random_below(random, 5) < 3)) {
        // Few values of every size, so that ties are common on all levels.
        const Time time = now + Duration{std::int64_t{random_below(random, 3)}
                                         << random_below(random, 2 * seed - 1) / 2};
        wheel.add({time, serial});
        model.emplace(time, serial);
        continue;
      }
      const auto expected = model.extract(model.begin());
      now = expected.key();
      REQUIRE(wheel.first().serial == expected.mapped());
      REQUIRE(wheel.take().serial == expected.mapped());
    }
    CHECK(wheel.empty());
  }
}

}  // namespace
}  // namespace gridmarket::testing
