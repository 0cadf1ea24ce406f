#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace gridmarket::testing {
namespace {

Exit match_paper_nodes(std::vector<std::string> options) {
  options.insert(options.begin(),
                 {"match", "--resources", source_path("examples/node-states.xml")});
  return run_gridmarket(options);
}

}  // namespace

TEST_CASE("match scores the discovery paper's nodes as the paper does") {
  const Exit exit = match_paper_nodes({"--rank", "weighted", "--json"});
  REQUIRE(exit.code == 0);
  const auto matches = nlohmann::json::parse(exit.out);
  REQUIRE(matches.size() == 3);
  CHECK(matches[0]["name"] == "3");
  CHECK(matches[2]["rank"] == 3);
  CHECK(matches[0]["score"].get<double>() == doctest::Approx(0.992));
  CHECK(matches[1]["score"].get<double>() == doctest::Approx(0.788));
  CHECK(matches[2]["score"].get<double>() == doctest::Approx(0.74));
}

TEST_CASE("match ranks a scenario's resources by their settings and attributes") {
  const Scratch scratch;
  const auto file = scratch.write("grid.toml", R"(
    [[resource]]
    name = "small"
    count = 2
    cores = 4
    attributes = { os = "Linux", memory = "8GB" }

    [[resource]]
    name = "large"
    cores = 32
    speed = 2
    attributes = { os = "Linux", memory = "64GB" }

    [[resource]]
    name = "other"
    cores = 64
    attributes = { os = "HP-UX", memory = "64GB" }
  )");
  const Exit exit = run_gridmarket({"match", "--resources", file, "--json", "--require",
                                    "os == linux and cores >= 4", "--prefer", "max speed"});
  CAPTURE(exit.err);
  REQUIRE(exit.code == 0);
  const auto matches = nlohmann::json::parse(exit.out);
  REQUIRE(matches.size() == 3);
  CHECK(matches[0]["name"] == "large");
  CHECK(matches[2]["name"] == "small-2");
  CHECK(matches[2]["rank"] == 2);
}

TEST_CASE("match exits 1 with the clause to blame when nothing suits") {
  const Exit exit = match_paper_nodes({"--require", "clock > 1.5GHz and memory > 1GB", "--json"});
  CHECK(exit.code == 1);
  CHECK(exit.out == "[]\n");
  CHECK(exit.err.find("NoMatchFound") != std::string::npos);
  CHECK(exit.err.find("'memory > 1GB'") != std::string::npos);
}

TEST_CASE("match exits 2 on bad input, and says where it is") {
  const std::vector<std::vector<std::string>> cases{
      {"--require", "memory >= 3GHz", "--require: column 11"},
      {"--prefer", "max memroy", "--prefer: unknown attribute 'memroy'; did you mean 'memory'?"},
      {"--request", "name == ';'; max", "request 1: column 17"},
      {"--rank", "weigthed", "did you mean 'weighted'?"},
      {"--min-degree", "2", "--min-degree"},
      {"--limit", "0", "--limit"},
  };
  for (const auto& words : cases) {
    const Exit exit = match_paper_nodes({words[0], words[1]});
    CAPTURE(exit.err);
    CHECK(exit.code == 2);
    CHECK(exit.err.find(words[2]) != std::string::npos);
  }
}

TEST_CASE("match serves a whole batch that it cannot serve in turn") {
  std::vector<std::string> batch{"--request", "memory >= 512MB; max clock", "--request",
                                 "clock > 2GHz", "--json"};
  const auto together = nlohmann::json::parse(match_paper_nodes(batch).out);
  REQUIRE(together.size() == 2);
  CHECK(together[0]["name"] == "3");
  CHECK(together[1]["name"] == "2");
  CHECK(together[1]["request"] == 2);
  batch.emplace_back("--in-turn");
  const Exit in_turn = match_paper_nodes(batch);
  CHECK(in_turn.code == 1);
  CHECK(in_turn.err.find("request 2: NoMatchFound") != std::string::npos);
}

}  // namespace gridmarket::testing
