// What membership costs each node, idle and under churn, as the grid grows.
#include <fmt/core.h>

#include "actors/information/gossip_grid.hpp"

namespace {

/// By then the first to freeze have come back, and a busy grid has spent its savings.
constexpr std::size_t kWarmUpPeriods = 40;
constexpr std::size_t kPeriods = 15;

void measure(std::size_t nodes, double churn) {
  gridmarket::testing::GossipGrid grid;
  grid.found(nodes);
  grid.churn(churn, churn > 0 ? kWarmUpPeriods : 2);
  // A small grid takes longer to show a fair share of rare events.
  const auto traffic = grid.churn(churn, std::max(kPeriods, 20'000 / nodes));

  grid[0].frozen_until = gridmarket::kNever;
  grid.churn(churn, kPeriods);
  const auto informed = static_cast<double>(grid.holding(0, gridmarket::PeerState::kGone));
  fmt::print("{:>6} {:>6.2f}% {:>9.1f} {:>6.0f} {:>28.1f}%\n", nodes, 100 * churn, traffic.messages,
             traffic.bytes, 100 * informed / static_cast<double>(nodes - 1));
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a benchmark may stop on any error
int main() {
  fmt::print(" nodes  freeze  messages  bytes  know of a death in 15 periods\n");
  for (const double churn : {0.0, 0.0005, 0.01}) {
    for (const std::size_t nodes : {100, 1'000, 10'000}) {
      measure(nodes, churn);
    }
  }
}
