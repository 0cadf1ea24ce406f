// --network, with all the nodes and the server in a network namespace of the test's own.
#include <doctest/doctest.h>
#include <unistd.h>

#include "grid/jobs/shell.hpp"
#include "support/grid/sandbox.hpp"

namespace gridmarket::testing {
namespace {

constexpr const char* kServePage =
    "ip link set lo up && ip address add 192.0.2.1/32 dev lo && echo served >page && "
    "exec /usr/bin/python3 -u -m http.server 8000";

bool can_make_networks() {
  return sandbox_allowed() && geteuid() == 0 && access("/dev/net/tun", W_OK) == 0;
}

}  // namespace

TEST_CASE("a listed buyer's job reaches the network, but not the seller's loopback" *
          doctest::skip(!can_make_networks())) {
  const Scratch site;
  const Process server({"unshare", "--net", "sh", "-c", kServePage}, site.path());
  REQUIRE(eventually([&] { return mentions(server.out(), "Serving"); }));
  const Words inside{"nsenter", "--net=/proc/" + std::to_string(server.pid()) + "/ns/net"};
  Grid grid;
  const GridNode& listed = grid.add("listed", {.cores = 0, .launcher = inside});
  const GridNode& other = grid.add("other", {.cores = 0, .launcher = inside});
  grid.add("seller", {.settings = "network = ['listed']", .launcher = inside});
  const auto get = [](const GridNode& buyer, const std::string& option, const std::string& host) {
    return shell(buyer, "gridmarket run " + option + " -- curl -sS http://" + host + ":8000/page");
  };
  constexpr int kCannotConnect = 7;
  const Exit reached = get(listed, "--network", "192.0.2.1");
  CHECK_MESSAGE(reached.out == "served\n", reached.err);
  CHECK(get(listed, "", "192.0.2.1").code == kCannotConnect);
  // The second is the address that slirp4netns would otherwise pass to the loopback.
  for (const char* loopback : {"127.0.0.1", "10.0.2.2"}) {
    CHECK(get(listed, "--network", loopback).code == kCannotConnect);
  }
  CHECK(
      mentions(get(other, "--network", "192.0.2.1").err, "lets this buyer's jobs use the network"));
  CHECK(eventually([] { return processes_with("--disable-host-loopback") == 0; }));
}

}  // namespace gridmarket::testing
