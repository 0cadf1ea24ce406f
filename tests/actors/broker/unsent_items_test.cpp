#include "actors/broker/unsent_items.hpp"

#include <doctest/doctest.h>

#include <numeric>
#include <random>
#include <set>

namespace gridmarket {

TEST_CASE("unsent items agree with a set, in whatever order they are removed") {
  std::vector<std::uint32_t> order(40);
  std::iota(order.begin(), order.end(), 0);
  for (unsigned seed = 1; seed <= 20; ++seed) {
    std::ranges::shuffle(order, std::mt19937(seed));
    std::set<std::uint32_t> left(order.begin(), order.end());
    UnsentItems items(40);
    for (const std::uint32_t item : order) {
      const UnsentItems::Run run = items.lowest_run();
      CHECK(run.first == *left.begin());
      CHECK(std::distance(left.begin(), left.upper_bound(run.end)) == run.end - run.first);
      CHECK(items.remove({item, item + 1}));
      CHECK(!items.remove({item, item + 1}));
      left.erase(item);
      CHECK(items.count() == left.size());
    }
  }
}

}  // namespace gridmarket
