// Bids between real nodes, under each auction.
#include <doctest/doctest.h>

#include <cmath>

#include "support/grid/grid.hpp"

namespace gridmarket::testing {
namespace {

NodePlan trader(int cores, const std::string& market = "") {
  return {.cores = cores, .tables = kHastyMarket + ("pricing = 'fixed'\n" + market)};
}

/// To the nearest whole credit, for a job that ran long enough to tell.
double price_paid(const GridNode& buyer, const std::string& id) {
  const nlohmann::json job = buyer.job(id);
  return std::round(job.at("cost").get<double>() / job.at("elapsed").get<double>());
}

}  // namespace

TEST_CASE("by default a later high bid passes earlier low ones, and pays the best of them") {
  Grid grid;
  grid.add("seller", trader(1));
  const GridNode& low = grid.add("low", trader(0));
  const GridNode& high = grid.add("high", trader(0));
  const std::string blocker = low.ask(with_script({"submit"}, grid.gate() + "true"));
  REQUIRE(low.reaches(blocker, "active"));
  const std::string first = low.ask(with_script({"submit", "--bid", "3"}, "date +%s%N; sleep 0.3"));
  const std::string second =
      low.ask(with_script({"submit", "--bid", "2"}, "date +%s%N; sleep 0.3"));
  const std::string last = high.ask(with_script({"submit", "--bid", "9"}, "date +%s%N; sleep 0.3"));
  // Once that is the reason, the seller has had the advert for some time.
  REQUIRE(eventually([&] { return mentions(high.job(last).dump(), "has room"); }));
  grid.open_gate();
  REQUIRE(low.run({"wait", second}).code == 0);
  REQUIRE(high.run({"wait", last}).code == 0);
  CHECK(high.ask({"logs", last}) < low.ask({"logs", first}));
  CHECK(low.ask({"logs", first}) < low.ask({"logs", second}));
  CHECK(price_paid(high, last) == 3);
  CHECK(price_paid(low, first) == 1);
}

TEST_CASE("under spot, a higher bid takes the core from a running job, which runs again later") {
  Grid grid;
  grid.add("seller", trader(1, "preset = 'spot'"));
  const GridNode& low = grid.add("low", trader(0, "preset = 'spot'"));
  const GridNode& high = grid.add("high", trader(0, "preset = 'spot'"));
  const std::string evicted =
      low.ask(with_script({"submit", "--bid", "2", "--retries", "0"}, grid.gate() + "true"));
  REQUIRE(low.reaches(evicted, "active"));
  const std::string winner = high.ask({"submit", "--bid", "5", "--", "sleep", "0.3"});
  REQUIRE(high.run({"wait", winner}).code == 0);
  CHECK(price_paid(high, winner) == 2);
  grid.open_gate();
  CHECK(low.run({"wait", evicted}).code == 0);
  CHECK(low.job(evicted)["attempts"] == 2);
}

TEST_CASE("a lone bid on nodes pays what each auction says") {
  for (const auto& [auction, price] : {std::pair("english", 1), {"dutch", 7}, {"continuous", 1}}) {
    INFO(std::string(auction));
    const std::string market =
        "auction_window = 0.05\nauction_step = 2\nauction = '" + std::string(auction) + "'";
    Grid grid;
    grid.add("seller", trader(1, market));
    const GridNode& buyer = grid.add("buyer", trader(0, market));
    const std::string id = buyer.ask({"submit", "--bid", "8", "--", "sleep", "0.3"});
    REQUIRE(buyer.run({"wait", id}).code == 0);
    CHECK(price_paid(buyer, id) == price);
  }
}

TEST_CASE("a clearing price on a node rises past three times its base, and falls back") {
  Grid grid;
  const GridNode& seller = grid.add(
      "seller",
      {.cores = 2, .tables = kHastyMarket + std::string("pricing = 'clearing'\ntime_slice = 0.1")});
  const GridNode& buyer = grid.add("buyer", trader(0));
  const auto posted = [&] {
    const nlohmann::json peers = seller.json({"prices"});
    return std::ranges::find(
               peers, "seller",
               [](const nlohmann::json& peer) { return peer["name"].get<std::string>(); })
        ->at("price")
        .get<double>();
  };
  const std::string id =
      buyer.ask(with_script({"submit", "--array", "1-2", "--time", "10m"}, grid.gate() + "true"));
  CHECK(eventually([&] { return posted() > 3; }));
  grid.open_gate();
  CHECK(buyer.run({"wait", id}).code == 0);
  CHECK(eventually([&] { return posted() == 1; }));
}

}  // namespace gridmarket::testing
