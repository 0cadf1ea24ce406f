// `gridmarket doctor`, beside nodes that run, have stopped or never were.
#include <doctest/doctest.h>

#include <csignal>

#include "support/grid/grid.hpp"
#include "support/grid/sandbox.hpp"

namespace gridmarket::testing {
namespace {

/// The last one of that check.
nlohmann::json finding_of(const Exit& doctor, const std::string& check) {
  nlohmann::json last;
  for (const nlohmann::json& finding : nlohmann::json::parse(doctor.out)) {
    if (finding.at("check") == check) {
      last = finding;
    }
  }
  return last;
}

bool fails_with(const Exit& doctor, const std::string& check, std::string_view words) {
  const nlohmann::json finding = finding_of(doctor, check);
  return doctor.code == 1 && finding.at("state") == "failed" && mentions(finding.dump(), words);
}

}  // namespace

TEST_CASE("the doctor passes a fresh machine, and makes no node" * needs_sandbox()) {
  const Scratch home;
  const Exit doctor = run_gridmarket({"doctor", "--json", "--dir", home / "node"});
  CHECK(doctor.code == 0);
  for (const char* check : {"sandbox", "address", "peers", "slurm"}) {
    CHECK(finding_of(doctor, check)["state"] == "ok");
  }
  CHECK(is_empty(home.path()));
}

TEST_CASE("the doctor names the package that the sandbox or Slurm lacks") {
  const Scratch home;
  Words command = gridmarket_command({"doctor", "--json", "--dir", home.path()});
  command.insert(command.begin(), {"env", "PATH=" + home.path().string()});
  CHECK(fails_with(Process(command).wait(), "sandbox", "apt install bubblewrap"));
  home.write("node.toml", "backend = 'slurm'");
  CHECK(fails_with(Process(command).wait(), "slurm", "apt install slurm-client"));
}

TEST_CASE("the doctor finds a peer that has gone, whether or not the node runs") {
  Grid grid;
  GridNode& desk = grid.add("desk");
  GridNode& lab = grid.add("lab");
  const Words doctor{"doctor", "--json"};
  CHECK(finding_of(desk.run(doctor), "peers")["finding"] == "1 of 1 alive");
  CHECK(finding_of(desk.run(doctor), "address")["state"] == "warning");

  lab.stop(SIGKILL);
  REQUIRE(desk.sees(lab, "gone"));
  CHECK(fails_with(desk.run(doctor), "peers", "gridmarket revoke lab"));
  desk.stop(SIGTERM);
  CHECK(fails_with(desk.run(doctor), "peers", "Connection refused"));
  lab.start();
  CHECK(desk.run(doctor).code == 0);
}

TEST_CASE("the doctor finds a port that is taken, and an advertised one that is closed") {
  Grid grid;
  const GridNode& desk = grid.add("desk");
  GridNode& lab = grid.add("lab");
  const std::string address = desk.json({"peers"}).at(0).at("address");
  const GridNode& rival = grid.prepare("rival", {.settings = "listen = '" + address + "'"});
  CHECK(fails_with(rival.run({"doctor", "--json"}), "address", "the port is in use"));

  GridNode& lost = grid.prepare("lost");
  lost.start({"--advertise", address});
  lab.stop(SIGTERM);
  CHECK(fails_with(lost.run({"doctor", "--json"}), "address", "correct --advertise"));
}

}  // namespace gridmarket::testing
