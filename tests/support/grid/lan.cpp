#include "support/grid/lan.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/stat.h>

#include <future>

namespace gridmarket::testing {

bool namespaces_allowed() {
  static const bool allowed = [] {
    const Exit exit = Process({"unshare", "--net", "--mount", "true"}).wait();
    if (exit.code != 0) {
      fmt::print(stderr, "Skipping the tests that need namespaces: {}", exit.err);
    }
    return exit.code == 0;
  }();
  return allowed;
}

NetworkNamespace::NetworkNamespace() {
  // On a thread of its own, which alone moves to the new namespace.
  auto made = std::async(std::launch::async, [] {
    nodes::or_throw(unshare(CLONE_NEWNET), "making a namespace");
    return nodes::or_throw(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC), "a namespace");
  });
  handle_ = nodes::Descriptor(made.get());
  run("ip link set lo up");
}

std::string NetworkNamespace::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), handle_.get());
}

Words NetworkNamespace::enter(Words command) const {
  command.insert(command.begin(), {"nsenter", "--net=" + path()});
  return command;
}

void NetworkNamespace::run(const std::string& script) const {
  if (const Exit exit = Process(enter({"sh", "-ec", script})).wait(); exit.code != 0) {
    throw std::runtime_error(fmt::format("'{}' failed: {}", script, exit.err));
  }
}

Lan::Lan() {
  hub_.run("ip link add lan up type bridge");
}

GridNode& Lan::add(Grid& grid, const std::string& name, NodePlan plan, Duration delay) {
  Host& host = hosts_[name];
  host.address = fmt::format("10.77.0.{}", hosts_.size());
  hub_.run(fmt::format("ip link add port{} up master {} type veth peer name wire netns {}",
                       hosts_.size(), delay > 0s ? lay_slow_wire(delay) : "lan",
                       host.space.path()));
  host.space.run(fmt::format("ip address add {}/24 dev wire; ip link set wire up", host.address));
  plan.settings += fmt::format("\nlisten = '{}:7400'", host.address);
  plan.launcher = host.space.enter(std::move(plan.launcher));
  return grid.add(name, plan);
}

/// Not every kernel has netem, so the packets pass through VDE's wirefilter, between two taps.
std::string Lan::lay_slow_wire(Duration delay) {
  const std::size_t number = hosts_.size();
  hub_.run(fmt::format(R"(
      ip link add slow{0} up type bridge
      ip tuntap add far{0} mode tap; ip link set far{0} up master slow{0}
      ip tuntap add near{0} mode tap; ip link set near{0} up master lan)",
                       number));
  const std::filesystem::path socket = sockets_ / std::to_string(number);
  start_in_hub(fmt::format("vde_switch --hub --tap far{} --sock {}", number, socket.string()));
  if (!eventually([&] { return exists(socket / "ctl"); })) {
    throw std::runtime_error("vde_switch did not start: " + wires_.back().err());
  }
  start_in_hub(fmt::format("wirefilter -v {}:tap://near{} -d {}+{}", socket.string(), number,
                           delay / 1ms, delay / 10ms));
  return fmt::format("slow{}", number);
}

/// VDE's programs exit at the end of their input, so they get one that never ends.
void Lan::start_in_hub(const std::string& command) {
  const std::string input = sockets_ / fmt::format("input{}", wires_.size());
  nodes::or_throw(mkfifo(input.c_str(), 0600), input.c_str());
  wires_.emplace_back(hub_.enter({"sh", "-c", fmt::format("exec {} <>{}", command, input)}));
}

void Lan::cut(const GridNode& from, const GridNode& to) {
  Host& host = hosts_.at(to.name());
  host.unheard.insert(hosts_.at(from.name()).address);
  filter(host);
}

void Lan::heal(const GridNode& from, const GridNode& to) {
  Host& host = hosts_.at(to.name());
  host.unheard.extract(hosts_.at(from.name()).address);
  filter(host);
}

/// Packets are dropped as they arrive, so that their sender gets no error.
void Lan::filter(const Host& host) {
  std::string rules;
  for (const std::string& address : host.unheard) {
    rules += fmt::format("ip saddr {} drop; ", address);
  }
  host.space.run(
      fmt::format("nft 'flush ruleset; table ip cuts {{ chain in {{ type filter hook input "
                  "priority 0; {}}}; }}'",
                  rules));
}

}  // namespace gridmarket::testing
