#include "market/matching/techniques/optimal_assignment.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

namespace gridmarket {
namespace {

constexpr double kWorthOfServing = 100;

double best_worth(std::span<const std::vector<AssignmentChoice>> choices, unsigned taken) {
  if (choices.empty()) {
    return 0;
  }
  double best = best_worth(choices.subspan(1), taken);
  for (const auto& [place, gain] : choices.front()) {
    if ((taken >> place & 1) == 0) {
      const double rest = best_worth(choices.subspan(1), taken | 1U << place);
      best = std::max(best, kWorthOfServing + gain + rest);
    }
  }
  return best;
}

}  // namespace

TEST_CASE("optimal assignment equals the best of all assignments") {
  CHECK(rc::check([] {
    constexpr std::size_t kPlaces = 5;
    std::vector<std::vector<AssignmentChoice>> choices(*rc::gen::element(1, 3, 5, 7));
    for (auto& own : choices) {
      for (std::size_t place = 0; place < kPlaces; ++place) {
        if (const int eighths = *rc::gen::resize(100, rc::gen::inRange(-6, 9)); eighths >= 0) {
          own.push_back({place, eighths / 8.0});
        }
      }
    }
    const auto assigned = assign_optimally(choices, kPlaces);
    std::vector<int> holders(kPlaces);
    double worth = 0;
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (assigned[i]) {
        const int holding = ++holders[choices[i].at(*assigned[i]).place];
        RC_ASSERT(holding == 1);
        worth += kWorthOfServing + choices[i][*assigned[i]].gain;
      }
    }
    RC_ASSERT(worth == best_worth(choices, 0));
  }));
}

}  // namespace gridmarket
