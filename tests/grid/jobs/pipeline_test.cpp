// --after and --input-from, through real nodes.
#include <doctest/doctest.h>

#include <csignal>

#include "grid/jobs/shell.hpp"

namespace gridmarket::testing {

TEST_CASE("split, 100 pieces and merge survive a killed buyer in each stage, and a retry") {
  Grid grid;
  GridNode& buyer = grid.add("buyer", {.cores = 0});
  grid.add("seller", {.cores = 2});
  const auto is_open = [&](const char* gate) {
    return "[ -e " + grid.shared(gate).string() + " ]";
  };
  const auto await = [&](const char* gate) {
    return "until " + is_open(gate) + "; do sleep 0.05; done; ";
  };
  const auto open = [&](const char* gate) {
    printed_by(buyer, "touch " + grid.shared(gate).string());
  };
  const auto restart_in = [&](const char* id, const char* gate) {
    REQUIRE(buyer.reaches(id, "active"));
    buyer.stop(SIGKILL);
    open(gate);
    buyer.start();
  };
  buyer.ask(with_script({"submit", "--output", "parts"},
                        await("split") + "mkdir parts; seq 1000 | split -l 10 -a 2 -d - parts/1"));
  buyer.ask(with_script({"submit", "--array", "100-199", "--input-from", "1", "--output", "sum"},
                        "[ {} != 150 ] || " + await("pieces") + "case {} in 107|142|199) " +
                            is_open("mended") +
                            " || exit 3;; esac; awk '{ s += $1 } END { print s }' parts/{} >sum"));
  buyer.ask(with_script({"submit", "--input-from", "2", "--output", "total"},
                        await("merge") + "awk '{ s += $1 } END { print s }' 2/*/sum >total"));
  buyer.ask({"submit", "--after", "3,1", "--", "echo", "last"});
  CHECK(buyer.job("3")["state"] == "blocked");
  CHECK(buyer.job("3")["reason"] == "it waits for job 2");
  CHECK(mentions(refusal_by(buyer, "gridmarket retry 3"), "has not ended"));

  restart_in("1", "split");
  restart_in("2.150", "pieces");
  const Exit failed = buyer.run({"wait", "4"});
  CHECK(failed.code == 1);
  CHECK(mentions(failed.err, "it waited for job 2, which did not succeed: exit code 3"));
  CHECK(buyer.job("3")["attempts"] == 0);
  nlohmann::json attempts = column_of(buyer, "2", "attempts");

  open("mended");
  CHECK(buyer.run({"retry", "2"}).err ==
        "gridmarket: job 2 runs 3 of its 100 items again\ngridmarket: job 3 runs again\n"
        "gridmarket: job 4 runs again\n");
  restart_in("3", "merge");
  CHECK(buyer.run({"wait", "1", "2", "3", "4"}).code == 0);
  CHECK(read_file(buyer.desk() / "total") == "500500\n");
  for (const int piece : {7, 42, 99}) {
    attempts[piece] = attempts[piece].get<int>() + 1;
  }
  CHECK(column_of(buyer, "2", "attempts") == attempts);
  CHECK(buyer.tidies_up());
}

TEST_CASE("each stage of a pipeline may update the same file") {
  Grid grid;
  const GridNode& node = grid.add("alone");
  std::string id =
      node.ask(with_script({"submit", "--output", "state"}, grid.gate() + "echo 1 >state"));
  for (const char* stage : {"echo 2 >>state", "echo 3 >>state"}) {
    id = node.ask(with_script({"submit", "--input-from", id, "--output", "state"}, stage));
  }
  grid.open_gate();
  CHECK(node.run({"wait", id}).code == 0);
  CHECK(printed_by(node, "cat state") == "1\n2\n3\n");
}

TEST_CASE("a job fails with its cause if a parent is cancelled, or its outputs have changed") {
  Grid grid;
  GridNode& node = grid.add("alone");
  printed_by(node, "gridmarket run --output out -- sh -c 'mkdir -p out/empty; echo new >out/a'");
  node.write("out/stranger", "not an output");
  CHECK(printed_by(node, "gridmarket run --input-from 1 -- find out | sort | xargs") ==
        "out out/a out/empty\n");
  node.write("out/a", "edited");
  CHECK(mentions(shell(node, "gridmarket run --input-from 1 -- cat out/a").err,
                 "out/a' has changed or gone since job 1 delivered it"));

  const std::string parent = node.ask(with_script({"submit"}, grid.gate()));
  const std::string child = node.ask({"submit", "--after", parent, "--", "true"});
  node.ask({"cancel", parent});
  CHECK(mentions(node.run({"wait", child}).err, "which did not succeed: cancelled by its user"));
  // The failure is remembered for jobs that come later.
  node.stop(SIGKILL);
  node.start();
  const Exit late = node.run({"submit", "--after", parent, "--", "true"});
  CHECK(late.code == 1);
  CHECK(mentions(late.err, "it waited for job " + parent));
  CHECK(mentions(node.run({"retry", child}).err, "failed again"));

  CHECK(mentions(refusal_by(node, "gridmarket submit --after 1,99 -- true"),
                 "--after: there is no job 99"));
  CHECK(mentions(refusal_by(node, "gridmarket submit --input-from 2 -- true"),
                 "job 2 has no --output"));
}

}  // namespace gridmarket::testing
