#include "market/matching/weighted.hpp"

#include <doctest/doctest.h>

namespace gridmarket {

TEST_CASE("the discovery paper's three nodes score 0.74, 0.788 and 0.992") {
  CHECK(weighted_score({1.8, 0.5, {256'000'000}, 0.5}, {}) == doctest::Approx(0.74));
  CHECK(weighted_score({2.6, 0.7, {512'000'000}, 0.6}, {}) == doctest::Approx(0.788));
  CHECK(weighted_score({1.2, 0.4, {512'000'000}, 0.3}, {}) == doctest::Approx(0.992));
  CHECK(weighted_score({1.2, 3, {512'000'000}, 0.3}, {}) == doctest::Approx(0.56));
}

TEST_CASE("the heap keeps the best on top as scores change") {
  ScoreHeap heap;
  CHECK(heap.best(1).empty());
  heap.set(Party{1}, 0.74);
  heap.set(Party{2}, 0.788);
  heap.set(Party{3}, 0.992);
  CHECK(heap.best(1) == std::vector{Party{3}});
  heap.set(Party{3}, 0.74);
  CHECK(heap.best(9) == std::vector{Party{2}, Party{1}, Party{3}});
  heap.erase(Party{2});
  CHECK(heap.best(9) == std::vector{Party{1}, Party{3}});
}

}  // namespace gridmarket
