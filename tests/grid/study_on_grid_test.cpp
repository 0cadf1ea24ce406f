// Studies whose runs are bought from another real node.
#include <doctest/doctest.h>

#include <csignal>

#include "support/grid/grid.hpp"

namespace gridmarket::testing {
namespace {

struct StudyingNode {
  Exit study(Words words, const Words& more) const {
    words.insert(words.begin(), "study");
    words.insert(words.end(), more.begin(), more.end());
    return buyer.run(words);
  }

  void check_as_local(const Words& words) const {
    const Exit bought = study(words, {"--on", "grid", "--out", "bought"});
    REQUIRE_MESSAGE(bought.code == 0, bought.err);
    REQUIRE(study(words, {"--out", "local"}).code == 0);
    for (const char* name :
         {"runs.csv", "summary.csv", "differences.csv", "report.html", "resolved.toml"}) {
      CAPTURE(name);
      CHECK(
          (read_file(buyer.desk() / "bought" / name) == read_file(buyer.desk() / "local" / name)));
    }
  }

  static Words small_study(const Words& more) {
    Words words{source_path("examples/dirssg.toml"), "--set", "workload.tasks_per_user=10"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  Grid grid;
  // Its market is patient: unpacking the program may be slow on a busy machine.
  GridNode& buyer = grid.add("buyer", {.cores = 0, .tables = ""});
  GridNode& seller = grid.add("seller", {.cores = 2, .tables = ""});
};

}  // namespace

TEST_CASE_FIXTURE(StudyingNode,
                  "a study on the grid resumes, is paid for, and ends with a local study's files") {
  const Words policies = small_study({"--vary", "market.preset=dirssg,nimrodg", "--seed", "5"});
  REQUIRE(study(policies, {"--seeds", "1", "--out", "bought"}).code == 0);
  check_as_local(
      small_study({"--vary", "market.preset=dirssg,nimrodg", "--seed", "5", "--seeds", "4"}));
  CHECK(buyer.json({"jobs"}).size() == 2);
  CHECK(buyer.settles_with(seller));
  CHECK(buyer.balance_with(seller) < 0);

  CHECK(study(policies, {"--seeds", "4", "--on", "grid", "--out", "bought"}).code == 0);
  CHECK(buyer.json({"jobs"}).size() == 2);
}

TEST_CASE_FIXTURE(StudyingNode, "a study's logs go to the grid with it") {
  buyer.write("a/my jobs.csv", "user,submit,length\nu,0,100\n");
  buyer.write("b/my jobs.csv", "user,submit,length\nu,0,300\nv,1,20\n");
  SUBCASE("a bare log") {
    check_as_local({"a/my jobs.csv", "--seeds", "1"});
  }
  SUBCASE("one in place of generated tasks") {
    check_as_local(
        {source_path("examples/dirssg.toml"), "--trace", "b/my jobs.csv", "--seeds", "1"});
  }
  SUBCASE("one for each case, under the same name") {
    check_as_local({source_path("examples/dirssg.toml"), "--vary",
                    "workload.trace=a/my jobs.csv,b/my jobs.csv", "--seeds", "1"});
  }
}

TEST_CASE_FIXTURE(StudyingNode,
                  "a run that fails on the grid stops the study with its case and seed") {
  const Exit exit = study(small_study({"--vary", "market.pricing=fixed,price / (load - load)"}),
                          {"--seeds", "1", "--on", "grid", "--out", "out"});
  CAPTURE(exit.err);
  CHECK(exit.code == 2);
  CHECK(mentions(exit.err, "(load - load), seed "));
  CHECK(!exists(buyer.desk() / "out"));
}

TEST_CASE_FIXTURE(StudyingNode, "Ctrl-C cancels a study's job") {
  Process process(buyer.command(
      {"study", source_path("examples/dirssg.toml"), "--seeds", "100000", "--on", "grid"}));
  REQUIRE(eventually([&] { return mentions(process.err(), "job 1 has "); }));
  process.signal(SIGINT);
  const Exit exit = process.wait();
  CHECK(exit.code == 1);
  CHECK(mentions(exit.err, "aborted"));
  CHECK(buyer.run({"wait", "1"}).code == 1);
}

TEST_CASE("a study on the grid needs a node") {
  const Scratch folder;
  const Exit exit = run_gridmarket({"study", source_path("examples/dirssg.toml"), "--on", "grid",
                                    "--dir", "none", "--out", "out"},
                                   folder.path());
  CHECK(exit.code == 1);
  CHECK(mentions(exit.err, "no node is running"));
  CHECK(is_empty(folder.path()));
}

}  // namespace gridmarket::testing
