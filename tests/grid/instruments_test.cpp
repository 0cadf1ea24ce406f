// Booking instruments between real nodes.
#include <doctest/doctest.h>

#include <csignal>

#include "support/grid/grid.hpp"
#include "support/grid/sandbox.hpp"

namespace gridmarket::testing {

TEST_CASE("three of seven microscopes are booked, and five more are offered the next slot") {
  Grid grid;
  GridNode& lab = grid.add("lab", {.cores = 0, .tables = std::string(kHastyMarket) + R"(
    [[instrument]]
    name = "sem"
    units = 7
    attributes = { microscope.voltage = "0.3-30kV" })"});
  const GridNode& guest = grid.add("guest");
  const std::string start = guest.ask({"reserve", "--for", "1h", "--at", "+1h"});
  const std::string at = guest.json({"reservations"}).at(0).at("end");
  guest.ask({"release", start});
  const auto book = [&](const char* units, Words more = {}) {
    more.insert(more.begin(), {"reserve", "--for", "1m", "--at", at, "--units", units, "--require",
                               "microscope.voltage == 20kV"});
    return guest.run(more);
  };
  REQUIRE(book("3").code == 0);
  const auto booked = guest.json({"reservations"}).at(1);
  CHECK(booked["instrument"] == "sem");
  CHECK(booked["units"] == 3);
  CHECK(booked["cost"] == 180);

  const auto change = [&](const std::string& id, const char* option, const char* amount) {
    return guest.run({"reserve", "--change", id, option, amount}).err;
  };
  CHECK(mentions(change(booked["id"], "--cores", "1"), "has no cores"));
  CHECK(mentions(change(booked["id"], "--units", "8"), "does not have 8 units"));

  lab.stop(SIGKILL);
  lab.start();
  Exit five;
  REQUIRE(eventually([&] { return mentions((five = book("5")).err, "earliest start"); }));
  CHECK(five.code == 1);
  CHECK(five.out == "");

  // The only core is taken, so the units that were asked for with it stay free.
  const std::string core = guest.ask({"reserve", "--for", "1m", "--at", at});
  CHECK(mentions(change(core, "--units", "1"), "has no instrument"));
  CHECK(book("4", {"--cores", "1"}).code == 1);
  CHECK(book("4").code == 0);
  CHECK(book("1").code == 1);
  CHECK(mentions(book("8").err, "have 7"));
}

TEST_CASE("a job opens a device only under the reservation that holds it" * needs_sandbox()) {
  const Scratch folder;
  const std::string device = folder / "gpu0";
  std::filesystem::create_symlink("/dev/zero", device);
  Grid grid;
  grid.add("lab", {.cores = 2,
                   .tables = std::string(kHastyMarket) + "[[instrument]]\nname = 'gpu'\n" +
                             "devices = ['" + device + "']\n"});
  const GridNode& guest = grid.add("guest", {.cores = 0});
  const auto opens = [&](Words words) {
    return guest.run(with_script(std::move(words), "head -c 4 " + device + " | wc -c")).out;
  };
  CHECK(opens({"run"}) == "0\n");
  const std::string cores = guest.ask({"reserve", "--for", "10m"});
  CHECK(opens({"run", "--reservation", cores}) == "0\n");
  guest.ask({"release", cores});

  const std::string gpu =
      guest.ask({"reserve", "--for", "10m", "--units", "1", "--require", "name == gpu"});
  CHECK(opens({"run", "--reservation", gpu}) == "4\n");
  CHECK(opens({"run", "--time", "1m"}) == "0\n");
}

}  // namespace gridmarket::testing
