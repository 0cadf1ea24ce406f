#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace gridmarket::testing {

TEST_CASE("explore tries the seeds that it is given, the same way each time") {
  const std::vector<std::string> arguments{"explore", "--seeds", "30", "--from", "500", "--json"};
  const Exit exit = run_gridmarket(arguments);
  REQUIRE(exit.code == 0);
  const auto found = nlohmann::json::parse(exit.out);
  CHECK(found["seeds"] == 30);
  CHECK(found["failures"].empty());
  CHECK(run_gridmarket(arguments).out == exit.out);
  CHECK(run_gridmarket({"explore", "--seeds", "30", "--json"}).out != exit.out);
}

TEST_CASE("explore refuses a count of seeds that has no meaning") {
  const Exit exit = run_gridmarket({"explore", "--seeds", "0"});
  CHECK(exit.code == 2);
  CHECK(exit.err.find("--seeds must be from 1") != std::string::npos);
}

}  // namespace gridmarket::testing
