// Instruments in a scenario.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace gridmarket::testing {

TEST_CASE("a scenario's instruments are matched, and booked while their units last") {
  const std::string scenario = source_path("examples/instruments.toml");
  const Exit found = run_gridmarket(
      {"match", "--resources", scenario, "--require", "microscope.voltage == 20kV", "--json"});
  REQUIRE(found.code == 0);
  CHECK(nlohmann::json::parse(found.out).at(0).at("name") == "sem");

  const Exit run = run_gridmarket({"sim", scenario, "--json"});
  REQUIRE(run.code == 0);
  // Three units and five at 2 for 600 s, two cores at 1, and a task of 10 s. Bo is refused.
  CHECK(nlohmann::json::parse(run.out).at("revenue") == (3 + 5) * 2 * 600 + 2 * 600 + 10);
}

TEST_CASE("a ranking by processors and memory leaves instruments out") {
  const auto lists_instrument = [](const std::string& technique) {
    const Exit exit = run_gridmarket(
        {"match", "--resources", source_path("examples/instruments.toml"), "--rank", technique});
    REQUIRE(exit.code == 0);
    return exit.out.find(" sem ") != std::string::npos;
  };
  CHECK(lists_instrument("exact"));
  CHECK_FALSE(lists_instrument("weighted"));
  CHECK_FALSE(lists_instrument("regression"));
}

}  // namespace gridmarket::testing
