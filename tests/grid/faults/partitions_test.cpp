// Real nodes in network namespaces, whose packets are dropped or delayed.
#include <doctest/doctest.h>

#include <csignal>

#include "support/grid/lan.hpp"

namespace gridmarket::testing {

TEST_CASE("a partition that looks like a death heals, with one result and one payment" *
          needs_namespaces()) {
  Lan lan;
  Grid grid;
  const GridNode& buyer = lan.add(grid, "buyer", {.cores = 0});
  const GridNode& first = lan.add(grid, "first");
  const GridNode& second = lan.add(grid, "second", {.settings = "price = 2"});
  const std::string id =
      buyer.ask(with_script({"submit", "--output", "r"}, grid.gate() + "sleep 0.1; echo once >r"));
  REQUIRE(buyer.reaches(id, "active"));
  REQUIRE(buyer.job(id)["node"] == "first");
  std::vector<std::pair<const GridNode*, const GridNode*>> cuts{{&first, &buyer},
                                                                {&first, &second}};
  SUBCASE("one way") {}
  SUBCASE("both ways") {
    cuts.insert(cuts.end(), {{&buyer, &first}, {&second, &first}});
  }
  for (const auto& [from, to] : cuts) {
    lan.cut(*from, *to);
  }
  grid.open_gate();
  REQUIRE(buyer.run({"wait", id}).code == 0);
  REQUIRE(buyer.sees(first, "gone"));
  CHECK(!is_empty(first.folder() / "parcels"));

  for (const auto& [from, to] : cuts) {
    lan.heal(*from, *to);
  }
  CHECK(buyer.sees(first, "alive"));
  CHECK(first.sees(buyer, "alive"));
  CHECK(first.tidies_up());
  CHECK(buyer.pays_once(id, second));
  CHECK(first.balance_with(buyer) == 0);
  CHECK(read_file(buyer.desk() / "r") == "once\n");
  CHECK(!exists(buyer.desk() / "gridmarket-1"));
  CHECK(second.run({"run", "--on", "first", "--", "true"}).code == 0);
}

TEST_CASE("a payment that is lost, and then repeated, is made once" * needs_namespaces()) {
  Lan lan;
  Grid grid;
  // Patient, so that the result crosses a link that already loses all that comes back.
  const GridNode& seller = lan.add(grid, "seller", {.tables = ""});
  GridNode& buyer = lan.add(grid, "buyer", {.cores = 0, .tables = ""});
  const std::string id = buyer.ask(with_script({"submit"}, "sleep 0.1; echo up; " + grid.gate()));
  REQUIRE(eventually([&] { return buyer.ask({"logs", id}) == "up"; }));
  lan.cut(buyer, seller);
  grid.open_gate();
  REQUIRE(buyer.run({"wait", id}).code == 0);
  CHECK(buyer.balance_with(seller) < 0);
  CHECK(seller.balance_with(buyer) == 0);

  // The payment goes down with the buyer, which states its total again at each start.
  buyer.stop(SIGKILL);
  lan.host_of(buyer).run("ss --kill --tcp");
  lan.heal(buyer, seller);
  buyer.start();
  CHECK(buyer.pays_once(id, seller));
  buyer.stop(SIGKILL);
  buyer.start();
  buyer.ask({"credit", "seller", "1000"});
  REQUIRE(eventually([&] { return seller.account_with(buyer)["limit"] == 1000; }));
  CHECK(buyer.pays_once(id, seller));
}

TEST_CASE("over a slow link no attempt is lost, and files arrive whole" *
          doctest::skip(!namespaces_allowed() || !std::filesystem::exists("/dev/net/tun"))) {
  Lan lan;
  Grid grid;
  const GridNode& seller = lan.add(grid, "seller", {.cores = 4, .tables = ""});
  GridNode& buyer = lan.add(grid, "buyer", {.cores = 0, .tables = ""}, 100ms);
  const std::string text(50'000, 'x');
  buyer.write("in", text);
  const auto start = std::chrono::steady_clock::now();
  buyer.ask({"run", "--", "true"});
  CHECK(std::chrono::steady_clock::now() - start > 180ms);

  const std::string id = buyer.ask({"submit", "--wait", "--array", "1-4", "--input", "in",
                                    "--output", "out", "--", "cp", "in", "out"});
  for (const nlohmann::json& task : buyer.json({"jobs", id})) {
    CHECK(task["attempts"] == 1);
    const std::string item = task["id"].get<std::string>().substr(id.size() + 1);
    CHECK((read_file(buyer.desk() / ("gridmarket-" + id) / item / "out") == text));
  }
  CHECK(buyer.settles_with(seller));
  CHECK(!mentions(buyer.process().err(), "is gone"));
}

}  // namespace gridmarket::testing
