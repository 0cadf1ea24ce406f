// --gpus, with plain files in place of devices, and scripts in place of the driver's tools.
#include <doctest/doctest.h>

#include <set>

#include "grid/jobs/shell.hpp"
#include "support/grid/sandbox.hpp"
#include "support/grid/slurm_node.hpp"

namespace gridmarket::testing {
namespace {

struct StandInGpus {
  StandInGpus() {
    using std::filesystem::perms;
    std::string report = "<?xml version='1.0'?><nvidia_smi_log>";
    for (const std::string number : {"2", "0", "1"}) {
      permissions(folder.write("nvidia" + number, number + '\n'), perms::all);
      report += "<gpu><product_name>Stand-in</product_name><minor_number>" + number +
                "</minor_number><fb_memory_usage><total>16384 MiB</total></fb_memory_usage></gpu>";
    }
    permissions(folder.write("libcuda.so.1", "driver\n"), perms::all);
    const std::string library = folder / "libcuda.so.1";
    for (const auto& [tool, text] :
         {std::pair{"nvidia-smi", report + "</nvidia_smi_log>"},
          {"ldconfig", "1 libs found\n\tlibcuda.so.1 (libc6,x86-64) => " + library}}) {
      permissions(folder.write(tool, "#!/bin/sh\necho \"" + text + "\"\n"), perms::all);
    }
    permissions(folder.path(), perms::all);
  }

  std::string settings(int gpus) const {
    return "gpus = " + std::to_string(gpus) + "\ngpu_devices = '" + folder.path().string() + "'\n";
  }
  NodePlan plan(int gpus) const {
    return {.cores = 4,
            .settings = settings(gpus),
            .launcher = {"env", "PATH=" + folder.path().string() + ":/usr/bin:/bin"}};
  }
  /// A script that fails if another job holds one of its devices, and prints their numbers.
  std::string hold_while(const std::string& then) const {
    return "cd " + folder.path().string() +
           "; set -- nvidia?; for each; do flock -n $each true || exit; done; "
           "exec 9<$1; flock -n 9 || exit; cat \"$@\"; " +
           then;
  }

  /// Of six tasks with one GPU each, two run at once, on different devices.
  void check_sharing(const Grid& grid, const GridNode& buyer) const {
    const std::string id = buyer.ask(
        with_script({"submit", "--array", "1-6", "--gpus", "1"}, hold_while(grid.gate())));
    REQUIRE(eventually([&] {
      std::set<std::string> held;
      for (int item = 1; item <= 6; ++item) {
        held.insert(buyer.run({"logs", id + "." + std::to_string(item)}).out);
      }
      return held == std::set<std::string>{"", "0\n", "1\n"};
    }));
    const nlohmann::json states = column_of(buyer, id, "state");
    CHECK(std::count(states.begin(), states.end(), "active") == 2);
    grid.open_gate();
    CHECK(buyer.run({"wait", id}).code == 0);
    CHECK(buyer.ask(with_script({"run", "--gpus", "2"}, hold_while("true"))) == "0\n1");
    CHECK(buyer.run({"run", "--", "ls", folder / "nvidia0"}).code == 2);
  }

  Scratch folder;
};

}  // namespace

TEST_CASE_FIXTURE(StandInGpus, "two jobs never hold one GPU" * needs_sandbox()) {
  Grid grid;
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  grid.add("keeps-its-own", plan(0));
  CHECK(mentions(buyer.run({"run", "--gpus", "1", "--", "true"}).err, "sells that many GPUs"));
  grid.add("seller", plan(2));
  check_sharing(grid, buyer);
  CHECK(buyer.ask(with_script(
            {"run", "--gpus", "1", "--require", "gpu == 'Stand-in' and gpu_memory >= 16GiB"},
            "cat $LD_LIBRARY_PATH/libcuda.so.1")) == "driver");
  CHECK(mentions(buyer.run({"run", "--gpus", "3", "--", "true"}).err, "sells that many GPUs"));
  GridNode& short_of_one = grid.add("short", plan(4));
  CHECK(mentions(short_of_one.process().err(), "no GPU is for sale: node.toml has gpus = 4"));
}

TEST_CASE_FIXTURE(StandInGpus, "two jobs never hold one GPU of Slurm's" * needs_cluster()) {
  const SlurmCluster slurm({.machines = {"CPUs=4 RealMemory=8192 Gres=gpu:2"},
                            .configuration = "GresTypes=gpu\n",
                            .gres = "Name=gpu File=/dev/null,/dev/zero\n"});
  Grid grid;
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  NodePlan site = cluster_plan(slurm);
  site.settings += "\n" + settings(2);
  grid.add("site", site);
  check_sharing(grid, buyer);
}

}  // namespace gridmarket::testing
