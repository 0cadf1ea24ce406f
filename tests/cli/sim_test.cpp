#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/browser.hpp"
#include "support/process.hpp"

namespace gridmarket::testing {
namespace {

/// One task of 100 s, which takes 50 s and so costs 150.
void write_one_task(const Scratch& folder) {
  folder.write("jobs.csv", "user,submit,length\nu,0,100\n");
  folder.write("one.toml", R"(
    market = { preset = "nimrodg" }
    resource = [{ name = "R", cores = 1, speed = 2, price = 3 }]
    workload = { trace = "jobs.csv" }
  )");
}

}  // namespace

TEST_CASE("sim prints its measures, and writes nothing unless asked") {
  const Scratch folder;
  write_one_task(folder);
  const Exit exit = run_gridmarket({"sim", "one.toml", "--json"}, folder.path());
  CHECK(exit.err == "");
  REQUIRE(exit.code == 0);
  const auto summary = nlohmann::json::parse(exit.out);
  CHECK(summary["on_time"] == 1);
  CHECK(summary["makespan"] == 50);
  CHECK(summary["revenue"] == 150);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("sim fails when its measures cannot be written") {
  const Scratch folder;
  write_one_task(folder);
  const std::string binary = gridmarket_command({}).front();
  const Exit exit =
      Process({"/bin/sh", "-c", R"("$0" sim one.toml --json >/dev/full)", binary}, folder.path())
          .wait();
  CHECK(exit.code == 1);
  CHECK(exit.err.find("No space left") != std::string::npos);
}

TEST_CASE("a formula never sees a time before 0") {
  const Scratch folder;
  write_one_task(folder);
  const Exit exit = run_gridmarket(
      {"sim", "one.toml", "--json", "--set", "market.pricing=price + sqrt(time)"}, folder.path());
  REQUIRE(exit.code == 0);
  CHECK(nlohmann::json::parse(exit.out)["revenue"] == 150);
}

TEST_CASE("the resolved scenario in sim's folder gives the same files again") {
  const Scratch folder;
  const Exit first = run_gridmarket({"sim", source_path("examples/dirssg.toml"), "--seed", "5",
                                     "--set", "workload.tasks_per_user=8", "--json", "--out", "a"},
                                    folder.path());
  REQUIRE(first.code == 0);
  CHECK(first.out == read_file(folder / "a/summary.json"));
  const Exit second = run_gridmarket({"sim", "a/resolved.toml", "--out", "b"}, folder.path());
  CHECK(second.out.find("seed 5: 200 tasks") != std::string::npos);
  CHECK(second.err.find("b/report.html") != std::string::npos);
  for (const char* name :
       {"summary.json", "tasks.csv", "prices.csv", "ledger.csv", "report.html"}) {
    CHECK(read_file(folder / "a" / name) == read_file(folder / "b" / name));
  }
}

TEST_CASE("sim refuses bad input with exit 2, and writes over none of its inputs") {
  const Scratch folder;
  write_one_task(folder);
  REQUIRE(run_gridmarket({"sim", "one.toml", "--out", "out"}, folder.path()).code == 0);
  const std::string tasks = read_file(folder / "out/tasks.csv");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"sim", "one.toml", "--engine", "actor", "--out", "new"}, "did you mean 'actors'"},
      {{"sim", "one.toml", "--set", "resource.price=-1", "--out", "new"}, "price"},
      {{"sim", "one.toml", "--seed", "-1", "--out", "new"}, "--seed"},
      {{"sim", "one.toml", "--out", "jobs.csv"}, "cannot write to 'jobs.csv'"},
      {{"sim", "out/resolved.toml", "--out", "out"}, "replace this input"},
      {{"sim", "one.toml", "--set", "workload.trace=out/tasks.csv", "--out", "out"},
       "replace this input"},
  };
  for (const auto& [arguments, complaint] : cases) {
    const Exit exit = run_gridmarket(arguments, folder.path());
    CAPTURE(exit.err);
    CHECK(exit.code == 2);
    CHECK(exit.out == "");
    CHECK(exit.err.find(complaint) != std::string::npos);
  }
  CHECK(!exists(folder / "new"));
  CHECK(read_file(folder / "out/tasks.csv") == tasks);
}

TEST_CASE("demo sets both presets beside the paper, from any folder") {
  const Scratch folder;
  const Exit exit = run_gridmarket({"demo", "--out", "out"}, folder.path());
  REQUIRE(exit.code == 0);
  for (const char* text : {"nimrodg", "dirssg", "73.2", "95.7", "calibrated", "On time at R4"}) {
    CHECK(exit.out.find(text) != std::string::npos);
  }
  CHECK(exit.err.find("out/report.html") != std::string::npos);
  const ShownPage page = browse_html(read_file(folder / "out/report.html"));
  CHECK(page.console == "");
  CHECK(page.saved_figures().size() == 8);
  CHECK(page.count("<title>dirssg, Late: 0</title>") == 1);
}

TEST_CASE("a warmup that leaves no task to measure earns a notice") {
  const Scratch folder;
  write_one_task(folder);
  const Exit exit = run_gridmarket({"sim", "one.toml", "--set", "warmup=1"}, folder.path());
  CHECK(exit.code == 0);
  CHECK(exit.err == "gridmarket: the warmup ends after the last task, so none is measured\n");
}

}  // namespace gridmarket::testing
