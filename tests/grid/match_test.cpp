// Asking a live grid what it has, and trading on it by the papers' policies.
#include <doctest/doctest.h>

#include "support/grid/grid.hpp"

namespace gridmarket::testing {

TEST_CASE("match lists a live grid's machines and instruments, and writes them as XML") {
  Grid grid;
  grid.add("lab", {.tables = std::string(kHastyMarket) + R"(
    [[instrument]]
    name = "sem"
    units = 7
    attributes = { microscope.voltage = "0.3-30kV" })"});
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  const auto found = buyer.json({"match", "--require", "microscope.voltage == 20kV"});
  REQUIRE(found.size() == 1);
  CHECK(found[0]["name"] == "sem");
  CHECK(found[0]["node"] == "lab");
  CHECK(buyer.run({"match", "--require", "units > 7"}).code == 1);

  // No running machine has all its memory free, so this is a real reading.
  const Words in_use{"match", "--require", "memory_use > 0 and cpu_load >= 0", "--xml"};
  REQUIRE(eventually([&] { return buyer.run(in_use).code == 0; }));
  const std::string xml = buyer.ask(in_use);
  CHECK(mentions(xml, "<node_id>lab</node_id>"));
  const auto read_back = buyer.json({"match", "--resources", buyer.write("states.xml", xml),
                                     "--require", "memory_use > 0", "--rank", "weighted"});
  CHECK(read_back.at(0)["name"] == "lab");
}

TEST_CASE("nodes trade under kapac, the ant colony and each matching technique") {
  for (const char* slots :
       {"admission = 'kapac'\nmatching = 'correlation'\n",
        "binding = 'on-arrival'\nauction = 'none'\nselection = 'ant-colony'\n",
        "binding = 'on-arrival'\nauction = 'none'\nmatching = 'regression'\n"}) {
    CAPTURE(std::string(slots));
    Grid grid;
    const std::string market = std::string(kHastyMarket) + slots;
    grid.add("one", {.tables = market});
    grid.add("two", {.tables = market});
    const GridNode& buyer = grid.add("buyer", {.cores = 0, .tables = market});
    CHECK(buyer.run({"submit", "--array", "1-6", "--require", "cores >= 1", "--wait", "--", "true"})
              .code == 0);
  }
}

}  // namespace gridmarket::testing
