// The examples that rerun the papers' comparisons, and the schedule log of a simulation.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace gridmarket::testing {
namespace {

double example_measure(const std::string& example, const std::string& setting, const char* key) {
  const Exit exit = run_gridmarket({"sim", source_path("examples/" + example), "--set", setting,
                                    "--set", "market.colony.rounds=2", "--json"});
  REQUIRE(exit.code == 0);
  return nlohmann::json::parse(exit.out).at(key);
}

}  // namespace

TEST_CASE("kapac makes fewer tasks late than always, and fewer on time than guarantee") {
  const auto under = [](const std::string& admission, const char* key) {
    return example_measure("kapac.toml", "market.admission=" + admission, key);
  };
  CHECK(under("kapac", "late") < under("always", "late"));
  CHECK(under("kapac", "on_time") < under("guarantee", "on_time"));
}

TEST_CASE("the ant colony ends a large batch before the earliest-finish rule does") {
  CHECK(example_measure("ant-colony.toml", "market.selection=ant-colony", "makespan") <
        example_measure("ant-colony.toml", "market.selection=time", "makespan"));
}

TEST_CASE("requests that are matched together wait less than those matched one at a time") {
  const auto wait_under = [](const std::string& matching) {
    return example_measure("virtual-laboratory.toml", "market.matching=" + matching, "mean_wait");
  };
  const double in_turn = wait_under("exact");
  for (const char* technique : {"assignment", "correlation", "regression"}) {
    CHECK(wait_under(technique) < in_turn);
  }
}

TEST_CASE("a simulation logs each state of a task, which may require a speed") {
  const Scratch folder;
  folder.write("jobs.csv", "user,submit,length,requires\nu,5,100,speed >= 2\n");
  folder.write("two.toml", R"(
    resource = [{ name = "cheap", price = 0 }, { name = "fast", speed = 2 }]
    workload = { trace = "jobs.csv" }
  )");
  REQUIRE(run_gridmarket({"sim", "two.toml", "--out", "out"}, folder.path()).code == 0);
  CHECK(read_file(folder / "out/schedule.csv") ==
        "time,task,state,resource\n5.000,1,ready,\n5.000,1,scheduled,fast\n"
        "5.000,1,submitted,fast\n5.000,1,active,fast\n55.000,1,done,fast\n");
}

}  // namespace gridmarket::testing
