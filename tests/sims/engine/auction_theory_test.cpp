// Results from the theory of auctions, and from experiments with trading programs.
#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "support/scenario_builder.hpp"

namespace gridmarket::testing {
namespace {

constexpr int kBidders = 4;
constexpr int kAuctions = 1500;

/// One core is auctioned again and again among values that are uniform on 0 to 1. The deadlines
/// leave room for one winner. Checks that the highest value wins, and returns the mean price.
double mean_revenue(const std::string& auction, double share_bid) {
  ScenarioBuilder builder("metabroker");
  builder.rules->auction = auction;
  builder.rules->keep_alive = 0s;
  builder.add_resource(1, 1, 1e-6);
  for (int user = 1; user < kBidders; ++user) {
    builder.add_user();
  }
  Random random = random_stream(7, 0);
  for (int round = 0; round < kAuctions; ++round) {
    for (std::uint32_t user = 0; user < kBidders; ++user) {
      sims::ScenarioTask& task = builder.add_task(100 * round, 10, 1, at(100 * round + 15));
      task.user = user;
      task.bid = Price::from_credits(share_bid * random_between(random, 1e-5, 1));
    }
  }
  const sims::Results results = builder.run();
  int won_by_highest = 0;
  for (int first = 0; first < kAuctions * kBidders; first += kBidders) {
    const auto rivals = std::span(builder.scenario.tasks).subspan(first, kBidders);
    const auto highest = std::ranges::max_element(rivals, {}, &sims::ScenarioTask::bid);
    won_by_highest += results.tasks[first + (highest - rivals.begin())].outcome == Outcome::kOnTime;
  }
  CHECK(won_by_highest == kAuctions);
  return results.revenue.credits() / 10 / kAuctions;
}

// Smith's market: in each period a buyer wants one task, and a seller has room for one. Supply
// meets demand at 5 trades and a price from 9.5 to 10.5, with a surplus of 16 + 12 + 8 + 4 + 1.
constexpr std::array kValues{18.0, 16.0, 14.0, 12.0, 10.5, 9.0, 7.0, 5.0};
constexpr std::array kCosts{2.0, 4.0, 6.0, 8.0, 9.5, 11.0, 13.0, 15.0};
constexpr double kBestSurplus = 41;
constexpr double kEquilibrium = 10;

struct TradingPeriod {
  double surplus = 0;
  std::vector<double> prices;
};

std::vector<TradingPeriod> trade_periods(const std::string& bidding, const std::string& pricing,
                                         int count) {
  ScenarioBuilder builder("late-binding");
  builder.rules->auction = "continuous";
  builder.rules->bidding = bidding;
  builder.rules->pricing = pricing;
  builder.rules->time_slice = builder.rules->retry;
  builder.rules->keep_alive = 0s;
  for (const double cost : kCosts) {
    builder.add_resource(1, 1, cost).max_price = Price::from_credits(20);
    builder.add_user();
  }
  for (int period = 0; period < count; ++period) {
    for (std::uint32_t user = 0; user < kValues.size(); ++user) {
      sims::ScenarioTask& task = builder.add_task(1000 * period, 400, 1, at(1000 * period + 790));
      task.user = user;
      task.bid = Price::from_credits(kValues.at(user));
    }
  }
  std::vector<TradingPeriod> periods(count);
  for (std::size_t place = 0; const sims::TaskResult& task : builder.run().tasks) {
    TradingPeriod& period = periods[place / kValues.size()];
    const double value = kValues.at(place++ % kValues.size());
    if (task.outcome == Outcome::kOnTime) {
      const double cost = kCosts.at(static_cast<std::size_t>(task.resource) - 1);
      CHECK(task.price.credits() <= value);
      CHECK(task.price.credits() >= cost);
      period.surplus += value - cost;
      period.prices.push_back(task.price.credits());
    }
  }
  return periods;
}

double efficiency_in(std::span<const TradingPeriod> periods) {
  double surplus = 0;
  for (const TradingPeriod& period : periods) {
    surplus += period.surplus;
  }
  return surplus / kBestSurplus / static_cast<double>(periods.size());
}

/// The root mean square distance from the range of equilibrium prices, over the middle of that.
double deviation_in(std::span<const TradingPeriod> periods) {
  double squares = 0;
  double trades = 0;
  for (const TradingPeriod& period : periods) {
    for (const double price : period.prices) {
      squares += std::pow(price - std::clamp(price, kEquilibrium - 0.5, kEquilibrium + 0.5), 2);
      ++trades;
    }
  }
  return std::sqrt(squares / trades) / kEquilibrium;
}

}  // namespace

TEST_CASE("four standard auctions bring the same revenue, (n - 1) / (n + 1)") {
  const double shaded = (kBidders - 1.0) / kBidders;
  for (const auto& [auction, share_bid] : {std::pair("second-price", 1.0),
                                           {"english", 1.0},
                                           {"first-price", shaded},
                                           {"dutch", shaded}}) {
    INFO(std::string(auction));
    // Three standard errors of the second-highest of four, whose deviation is 0.2.
    CHECK(std::abs(mean_revenue(auction, share_bid) - 0.6) < 0.016);
  }
}

TEST_CASE("zero-intelligence traders reach nearly all the surplus, as Gode and Sunder found") {
  const auto periods = trade_periods("zic", "price + random * (20 - price)", 40);
  CHECK(efficiency_in(periods) > 0.93);
}

TEST_CASE("the prices of zip traders converge to where supply meets demand, as Cliff found") {
  const auto periods = trade_periods("zip", "zip", 40);
  const auto last = std::span(periods).last(10);
  CHECK(deviation_in(std::span(periods).first(2)) > 0.1);
  CHECK(deviation_in(last) < 0.03);
  CHECK(efficiency_in(last) > 0.95);
}

}  // namespace gridmarket::testing
