// Nodes that sell through Slurm, and nodes whose sandbox cannot start.
#include <doctest/doctest.h>

#include <csignal>

#include "support/grid/grid.hpp"
#include "support/grid/sandbox.hpp"
#include "support/slurm_cluster.hpp"

namespace gridmarket::testing {

TEST_CASE("arrays run and are cancelled through Slurm, and the books agree across a restart" *
          doctest::skip(!slurm_installed() || !sandbox_allowed())) {
  const SlurmCluster cluster;
  Grid grid;
  GridNode& site = grid.add("site", {.cores = 2, .settings = "backend = 'slurm'"});
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  buyer.write("in", "x");
  buyer.ask(with_script({"submit", "--wait", "--array", "1-6", "--input", "in", "--output", "out"},
                        "echo $(cat in){} >out"));
  CHECK(read_file(buyer.desk() / "gridmarket-1/6/out") == "x6\n");
  CHECK(!SlurmCluster::jobs("running").empty());

  const std::string id =
      buyer.ask(with_script({"submit", "--array", "1-4"}, "echo up; " + grid.gate()));
  REQUIRE(eventually([&] { return buyer.ask({"logs", id + ".1"}) == "up"; }));
  site.stop(SIGKILL);
  site.start();
  buyer.ask({"cancel", id});
  CHECK(mentions(buyer.run({"wait", id}).err, "4 aborted"));
  CHECK(buyer.settles_with(site));
  CHECK(site.balance_with(buyer) > 0);
  site.stop(SIGTERM);
}

TEST_CASE("without bubblewrap a node says how to mend that, and runs only its owner's jobs" *
          needs_sandbox()) {
  Grid grid;
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  const GridNode& bare = grid.prepare("bare");
  Words command = bare.command({"node", "--join", buyer.ask({"invite"})});
  command.insert(command.begin(), {"env", "PATH=" + bare.desk().string()});
  const Process node(command);
  REQUIRE(eventually([&] { return mentions(node.err(), "is ready"); }));
  REQUIRE(buyer.sees(bare, "alive"));
  CHECK(mentions(node.err(), "apt install bubblewrap"));
  CHECK(buyer.run({"run", "--", "true"}).code == 125);
  CHECK(bare.run({"run", "--", "true"}).code == 0);
}

}  // namespace gridmarket::testing
