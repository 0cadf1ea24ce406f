// What membership costs each node, idle and under churn, as the grid grows.
#include <fmt/core.h>

#include "actors/information/gossip_grid.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): a benchmark may stop on any error
int main() {
  using namespace std::chrono_literals;
  constexpr std::size_t kRounds = 20;
  constexpr std::size_t kStepsPerRound = 10;
  constexpr std::size_t kSteps = kRounds * kStepsPerRound;

  fmt::print("{:>6} {:>7} {:>9} {:>8}   per node and period\n", "nodes", "frozen", "messages",
             "rumours");
  for (const std::size_t nodes : {100, 1'000, 10'000}) {
    for (const std::size_t frozen : {std::size_t{0}, nodes / 100}) {
      gridmarket::testing::GossipGrid grid;
      grid.found(nodes);
      std::size_t so_far = 0;
      for (std::size_t step = 0; step < kSteps; ++step) {
        for (; so_far * kSteps < (step + 1) * frozen; ++so_far) {
          grid[so_far * 97 % nodes].frozen_until = grid.now() + 12s;
        }
        grid.run(100ms);
      }
      const auto each = static_cast<double>(nodes * kRounds);
      fmt::print("{:>6} {:>7} {:>9.1f} {:>8.1f}\n", nodes, frozen,
                 static_cast<double>(grid.messages) / each,
                 static_cast<double>(grid.rumours) / each);
    }
  }
}
