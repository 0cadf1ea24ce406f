// Bids and reservations between real nodes.
#include <doctest/doctest.h>

#include <csignal>

#include "support/grid/grid.hpp"

namespace gridmarket::testing {
namespace {

const NodePlan kOnlyBuys{.cores = 0};
const NodePlan kBidsInRounds{.cores = 0,
                             .tables = kHastyMarket + std::string("auction = 'first-price'")};

std::string state_of_booking(const GridNode& holder) {
  return holder.json({"reservations"}).at(0).at("state");
}

}  // namespace

TEST_CASE("four nodes' bids run in descending order, the losers under reservations") {
  Grid grid;
  // A long round, so that even a loaded machine submits all four within it.
  const NodePlan plan{
      .settings = "price = 5\n",
      .tables = "[market]\nkeep_alive = 0.25\nauction_window = 4\nauction = 'first-price'\n"};
  grid.add("seller", plan);
  std::map<int, const GridNode*> bidders;
  for (const int bid : {10, 40, 20, 30}) {
    bidders[bid] = &grid.add("bidder" + std::to_string(bid), kBidsInRounds);
  }
  for (const int bid : {10, 40, 20, 30}) {
    bidders[bid]->ask(with_script({"submit", "--bid", std::to_string(bid)}, "date +%s%N"));
  }
  std::vector<std::string> starts;
  for (const auto& [bid, bidder] : bidders) {
    REQUIRE(bidder->run({"wait", "1"}).code == 0);
    starts.push_back(bidder->ask({"logs", "1"}));
    CHECK(bidder->job("1")["reservation"].is_null() == (bid == 40));
  }
  CHECK(std::ranges::is_sorted(starts, std::greater{}));
  CHECK(bidders[10]->json({"reservations"}).at(0)["price"] == 10);
  CHECK(state_of_booking(*bidders[10]) == "used");
}

TEST_CASE("a reservation survives the death of both sides, and starts on a busy seller") {
  Grid grid;
  GridNode& seller = grid.add("seller");
  GridNode& holder = grid.add("holder", kOnlyBuys);
  const auto asked = std::chrono::system_clock::now();
  const std::string id = holder.ask({"reserve", "--at", "+8s", "--for", "1h"});
  for (GridNode* node : {&seller, &holder}) {
    node->stop(SIGKILL);
    node->start();
  }
  REQUIRE(holder.sees(seller, "alive"));
  // It would never end, and so must not get the core first.
  const std::string other = seller.ask(with_script({"submit"}, grid.gate()));
  const std::string started = holder.ask(with_script({"run", "--reservation", id}, "date +%s"));
  CHECK(std::stoll(started) >=
        std::chrono::system_clock::to_time_t(asked + std::chrono::seconds(8)));
  CHECK(seller.job(other)["state"] != "active");

  holder.ask({"release", id});
  CHECK(seller.reaches(other, "active"));
  CHECK(holder.settles_with(seller));
  CHECK(state_of_booking(holder) == "released");
}

TEST_CASE("a booking can be changed and released for nothing, and an unused one is paid for") {
  Grid grid;
  const GridNode& seller = grid.add("seller");
  const GridNode& holder = grid.add("holder", kOnlyBuys);
  const std::string first = holder.ask({"reserve", "--at", "+1h", "--for", "10m"});
  CHECK(holder.account_with(seller)["held"] == 600);
  CHECK(holder.ask({"reserve", "--change", first, "--for", "20m"}) == first);
  CHECK(holder.account_with(seller)["held"] == 1200);

  const std::string end = holder.json({"reservations"}).at(0)["end"];
  const Exit clash = seller.run({"reserve", "--at", "+75m", "--for", "1m"});
  CHECK(clash.code == 1);
  CHECK(mentions(clash.err, "the earliest start is " + end));
  CHECK(holder.ask({"reserve", "--at", end, "--for", "1m"}).size() == first.size());

  for (const nlohmann::json& booking : holder.json({"reservations"})) {
    holder.ask({"release", booking["id"]});
  }
  holder.ask({"reserve", "--for", "1s"});
  CHECK(eventually([&] { return state_of_booking(holder) == "expired"; }));
  CHECK(holder.settles_with(seller));
  CHECK(holder.balance_with(seller) == -1);
}

TEST_CASE("a bad booking is refused with its cause, and nothing stays held") {
  Grid grid;
  const GridNode& seller = grid.add("seller");
  const GridNode& buyer = grid.add("buyer", kOnlyBuys);
  const std::string theirs = seller.ask({"reserve", "--at", "+2h", "--for", "1m"});
  const auto refused = [&](const Words& words, int code, std::string_view cause) {
    const Exit exit = buyer.run(words);
    CAPTURE(exit.err);
    CHECK(exit.code == code);
    CHECK(exit.out == "");
    CHECK(mentions(exit.err, cause));
  };
  refused({"reserve", "--for", "1m", "--at", "2020-01-01"}, 1, "past; the earliest start is");
  refused({"reserve", "--for", "1m", "--cores", "2"}, 1, "the resources that match have 1");
  refused({"reserve", "--for", "1h", "--bid", "5000"}, 1, "beyond the credit limit");
  refused({"reserve", "--for", "1m", "--bid", "0.5"}, 1, "the price of 1.000 is above");
  refused({"reserve", "--for", "1m", "--require", "memory >="}, 2, "--require");
  refused({"release", theirs}, 1, "only for its holder");
  refused({"submit", "--reservation", theirs, "--", "true"}, 1, "only for its holder");
  CHECK(buyer.settles_with(seller));
  CHECK(buyer.json({"reservations"}).empty());
}

TEST_CASE("a seller passes the premium to the meta-broker that it names, and outlives it") {
  Grid grid;
  GridNode& house = grid.add("house", kBidsInRounds);
  const GridNode& seller = grid.add("seller", {.settings = "meta_broker = 'house'\n"});
  const GridNode& buyer = grid.add("buyer", kBidsInRounds);
  buyer.ask({"run", "--bid", "100", "--", "sleep", "0.1"});
  REQUIRE(buyer.settles_with(seller));
  REQUIRE(eventually([&] { return house.balance_with(seller) > 0; }));
  CHECK(house.balance_with(seller) ==
        doctest::Approx(0.99 * seller.balance_with(buyer)).epsilon(1e-3));

  house.stop(SIGKILL);
  CHECK(buyer.run({"run", "--bid", "100", "--", "true"}).code == 0);
}

}  // namespace gridmarket::testing
