#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace gridmarket::testing {
namespace {

TEST_CASE("trace gives a log's totals as JSON") {
  const Exit exit = run_gridmarket({"trace", source_path("examples/jobs.csv"), "--json"});
  CHECK(exit.code == 0);
  // 960 + 362 + 600 + 720 + 48,000 + 60.25
  CHECK(nlohmann::json::parse(exit.out) ==
        nlohmann::json{{"jobs", 6}, {"skipped", 0}, {"users", 3}, {"core_seconds", 50702.25}});
}

TEST_CASE("trace refuses a bad row with its place, and prints no totals") {
  const Scratch folder;
  folder.write("a.csv", "user,submit,length\na,0,-5\n");
  const Exit exit = run_gridmarket({"trace", "a.csv"}, folder.path());
  CHECK(exit.code == 2);
  CHECK(exit.out.empty());
  CHECK(exit.err == "gridmarket: a.csv:2: length: the duration '-5' is negative\n");
}

}  // namespace
}  // namespace gridmarket::testing
