// Jobs bought and paid for between real nodes.
#include <doctest/doctest.h>

#include <csignal>

#include "support/grid/grid.hpp"

namespace gridmarket::testing {

TEST_CASE("a node that only buys runs a script with an input elsewhere, and both books agree") {
  Grid grid;
  grid.add("founder");
  const GridNode& seller = grid.add("seller", {.settings = "price = 2\nmax_price = 2"});
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  buyer.write("words.txt", "pear\napple\n");
  permissions(
      buyer.write("order", "#!/bin/sh\nsleep 0.3; sort $1 >sorted.txt; echo ok; echo hm >&2"),
      std::filesystem::perms::owner_all);

  const Exit exit = buyer.run({"run", "--on", "seller", "--input", "words.txt", "--output",
                               "sorted.txt", "--", "./order", "words.txt"});
  CHECK(exit.code == 0);
  CHECK(exit.out == "ok\n");
  CHECK(mentions(exit.err, "hm\n"));
  CHECK(read_file(buyer.desk() / "sorted.txt") == "apple\npear\n");

  const nlohmann::json job = buyer.job("1");
  CHECK(job["state"] == "done");
  CHECK(job["node"] == "seller");
  CHECK(job["exit_code"] == 0);
  CHECK(job["attempts"] == 1);
  CHECK(job["cost"] >= 2 * 0.3);
  CHECK(job["history"].front()["state"] == "ready");
  CHECK(job["history"].end()[-2]["state"] == "stage-out");
  CHECK(job["history"].back()["node"] == "seller");
  REQUIRE(buyer.settles_with(seller));
  CHECK(seller.balance_with(buyer) == job["cost"]);
  for (const GridNode* side : {&buyer, &seller}) {
    const nlohmann::json ledger = side->json({"ledger"});
    REQUIRE(ledger.size() == 1);
    CHECK(ledger[0]["from"] == "buyer");
    CHECK(ledger[0]["amount"] == job["cost"]);
    CHECK(side->tidies_up());
  }
  CHECK(seller.json({"jobs"}).empty());
}

TEST_CASE("jobs on one's own node, and on a machine invited with --own, are free") {
  Grid grid;
  const GridNode& home = grid.add("home");
  const GridNode& laptop = grid.add("laptop", {.invitation = {"--own"}});
  REQUIRE(eventually([&] {
    const nlohmann::json prices = laptop.json({"prices"});
    return prices.size() == 2 && prices[0]["your_price"] == 0 && prices[1]["your_price"] == 0;
  }));
  laptop.ask({"run", "--on", "laptop", "--", "sleep", "0.1"});
  laptop.ask({"run", "--on", "home", "--", "sleep", "0.1"});
  CHECK(laptop.job("1")["cost"] == 0);
  CHECK(laptop.job("2")["cost"] == 0);
  CHECK(home.json({"ledger"}).empty());
}

TEST_CASE("at the credit limit a job waits, says so, and runs once the limit is raised") {
  Grid grid;
  const GridNode& seller = grid.add("seller");
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  seller.ask({"credit", "buyer", "0"});
  const std::string id = buyer.ask({"submit", "--", "true"});
  REQUIRE(eventually(
      [&] { return mentions(buyer.job(id)["reason"].get<std::string>(), "gridmarket credit"); }));
  CHECK(buyer.job(id)["state"] == "ready");
  CHECK(buyer.account_with(seller)["limit"] == 0);

  seller.ask({"credit", "buyer", "1000"});
  CHECK(buyer.run({"wait", id}).code == 0);
  CHECK(seller.account_with(buyer)["limit"] == 1000);
}

TEST_CASE("a job stops at its budget or its time, and pays for what it ran") {
  Grid grid;
  const GridNode& seller = grid.add("seller", {.settings = "max_price = 1"});
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  const Exit poor = buyer.run({"run", "--budget", "0.5", "--", "sleep", "100"});
  CHECK(poor.code == 128 + SIGTERM);
  CHECK(mentions(poor.err, "budget"));
  CHECK(buyer.job("1")["cost"] == 0.5);

  CHECK(mentions(buyer.run({"run", "--time", "0.2", "--", "sleep", "100"}).err, "time limit"));
  CHECK(buyer.job("2")["cost"] >= 0.2);
  CHECK(mentions(buyer.run({"run", "--deadline", "+2s", "--time", "1h", "--", "true"}).err,
                 "deadline"));
  CHECK(buyer.settles_with(seller));
}

TEST_CASE("a price above the ceiling is paid only with a bid") {
  Grid grid;
  grid.add("dear", {.settings = "price = 50"});
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  const Exit unbid = buyer.run({"submit", "--", "true"});
  CHECK(unbid.code == 1);
  CHECK(mentions(unbid.err,
                 "the lowest price is 50.000, at dear, and node.toml's ceiling is 10.000"));
  const Exit underbid = buyer.run({"submit", "--bid", "49", "--", "true"});
  CHECK(underbid.code == 1);
  CHECK(mentions(underbid.err, "the bid is 49.000"));
  const Exit bid = buyer.run({"run", "--bid", "200", "--", "true"});
  CHECK(bid.code == 0);
  CHECK_FALSE(mentions(bid.err, "room"));
}

TEST_CASE("sell_to and buy_from limit who trades with whom") {
  Grid grid;
  grid.add("picky", {.settings = "sell_to = ['friend']"});
  const GridNode& stranger = grid.add("stranger", {.cores = 0});
  const GridNode& liked = grid.add("friend", {.cores = 0, .settings = "buy_from = ['picky']"});
  CHECK(stranger.run({"run", "--", "true"}).code == 125);
  CHECK(eventually([&] { return liked.run({"run", "--", "true"}).code == 0; }));
  const Exit outside = liked.run({"run", "--on", "stranger", "--", "true"});
  CHECK(outside.code == 2);
  CHECK(mentions(outside.err, "buy_from"));
}

TEST_CASE("a job that no resource can run is refused at once, with the requirement to blame") {
  Grid grid;
  const GridNode& node = grid.add("solo");
  const Exit exit =
      node.run({"submit", "--require", "os == linux and memory >= 900TB", "--", "true"});
  CHECK(exit.code == 1);
  CHECK(mentions(exit.err, "memory >= 900TB"));
  CHECK(node.run({"run", "--cores", "2", "--", "true"}).code == 125);
}

}  // namespace gridmarket::testing
