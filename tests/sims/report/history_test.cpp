#include "sims/report/history.hpp"

#include <doctest/doctest.h>

#include "sims/hand_run.hpp"

namespace gridmarket::sims {

TEST_CASE("a history weights each price by how long it held, and each resource by its cores") {
  auto run = testing::five_tasks();
  // The run lasts 100 s, so this is three quarters of the way through slice 150.
  run.results.prices = {{Time{50'250ms}, Party{1}, 1.5, Price::from_credits(6)}};
  const History fast = resource_history(run.scenario, run.results, 0);
  REQUIRE(fast.price.size() == 300);
  CHECK(fast.time[1] == doctest::Approx(0.5));
  CHECK(fast.price[149] == 2);
  CHECK(fast.price[150] == doctest::Approx(3));
  CHECK(fast.price[299] == 6);
  const History grid = grid_history(run.scenario, run.results);
  CHECK(grid.price[299] == doctest::Approx((2 * 6 + 1) / 3.0));
  CHECK(grid.load[299] == doctest::Approx(1));
}

}  // namespace gridmarket::sims
