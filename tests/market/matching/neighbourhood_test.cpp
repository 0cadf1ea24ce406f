#include "market/matching/neighbourhood.hpp"

#include <doctest/doctest.h>

namespace gridmarket {

TEST_CASE("a backlog drains at its load, and fills a slot no more than its load does") {
  const Backlog backlog{Time{0s}, 0.5, 20s};
  CHECK(backlog.at(Time{10s}) == 15s);
  CHECK(backlog.free_share({Time{0s}, Time{10s}}) == 0.5);
  CHECK(backlog.free_share({Time{0s}, Time{80s}}) == 0.75);
  CHECK(backlog.free_share({Time{40s}, Time{50s}}) == 1);
}

TEST_CASE("availability leans toward the resources that were used recently") {
  const auto own = std::make_shared<const Listing>(Listing{.party = Party{1}, .cores = 1});
  const auto twin = std::make_shared<const Listing>(Listing{.party = Party{2}, .cores = 1});
  Neighbourhood neighbourhood(2);
  neighbourhood.gather(*own, Directory({own, twin}, {}));
  neighbourhood.note_own({Time{0s}, 1, 1000s});
  const auto from = [&](Duration now) {
    return neighbourhood.availability({Time{now}, Time{now + 10s}}, Time{now});
  };
  CHECK(from(0s) == 0);
  neighbourhood.hear(twin->party, {Time{0s}});
  CHECK(from(0s) == 0.5);
  // Idle for a minute, the twin counts a half: ½ ÷ (1 + ½).
  CHECK(from(60s) == doctest::Approx(1.0 / 3));
}

}  // namespace gridmarket
