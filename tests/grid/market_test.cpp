// Real nodes under the presets and price formulas that simulations use.
#include <doctest/doctest.h>

#include "support/grid/grid.hpp"

namespace gridmarket::testing {

TEST_CASE("every preset starts a node that trades, and says what it substitutes") {
  for (const std::string preset :
       {"late-binding", "dirssg", "nimrodg", "popcorn", "metabroker", "spot"}) {
    INFO(preset);
    const std::string tables = kHastyMarket + ("auction_window = 0.05\npreset = '" + preset + "'");
    Grid grid;
    GridNode& seller = grid.add("seller", {.tables = tables});
    const GridNode& buyer = grid.add("buyer", {.cores = 0, .tables = tables});
    CHECK(buyer.ask({"run", "--", "echo", "traded"}) == "traded");
    CHECK(mentions(seller.process().err(), "runs with the scheduler 'backfill'") ==
          (preset == "dirssg" || preset == "nimrodg"));
  }
}

TEST_CASE("a price formula that gives infinity or no number harms no job on a node") {
  // At full load the first gives infinity and the second no number. Both give 2 at half load.
  for (const auto& [formula, full_price] :
       {std::pair{"price / (1 - load)", 7}, {"2 + 0 * sqrt(0.75 - load)", 2}}) {
    INFO(std::string(formula));
    Grid grid;
    GridNode& seller =
        grid.add("seller", {.cores = 2,
                            .settings = "price = 1\nmax_price = 7",
                            .tables = kHastyMarket + ("pricing = '" + std::string(formula) + "'")});
    const GridNode& buyer = grid.add("buyer", {.cores = 0});
    Words ids;
    for (int job = 0; job < 2; ++job) {
      ids.push_back(buyer.ask(with_script({"submit"}, grid.gate() + "true")));
      REQUIRE(buyer.reaches(ids.back(), "active"));
    }
    CHECK(eventually([&, expected = full_price] {
      const nlohmann::json peers = buyer.json({"prices"});
      return std::ranges::any_of(peers, [&](const nlohmann::json& peer) {
        return peer["name"] == "seller" && peer["load"] == 1 && peer["price"] == expected;
      });
    }));
    grid.open_gate();
    for (const std::string& id : ids) {
      CHECK(buyer.run({"wait", id}).code == 0);
      CHECK(buyer.job(id)["attempts"] == 1);
    }
    CHECK(!mentions(seller.process().err(), "restarts"));
  }
}

}  // namespace gridmarket::testing
