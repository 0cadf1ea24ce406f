#include "nodes/execution/local/outgoing_network.hpp"

#include <unistd.h>

namespace gridmarket::nodes {

std::vector<std::string> own_network_command() {
  if (geteuid() == 0) {
    return {"unshare", "--net"};
  }
  return {"unshare", "--net", "--user", "--map-current-user"};
}

OutgoingNetwork::OutgoingNetwork(pid_t process) {
  constexpr Duration kPatience = 30s;
  auto [ready, their_ready] = socket_pair();
  auto [lifeline, their_lifeline] = socket_pair();
  lifeline_ = std::move(lifeline);
  const Descriptor printed = memory_file();
  helper_.emplace(
      std::vector<std::string>{"slirp4netns", "--configure", "--disable-host-loopback",
                               "--enable-seccomp", "--mtu=65520", "--ready-fd=3", "--exit-fd=4",
                               std::to_string(process), "tap0"},
      std::vector{-1, printed.get(), printed.get(), their_ready.get(), their_lifeline.get()},
      std::vector<std::string>{});
  their_ready = Descriptor();
  if (char sign = 0;
      !await_input(ready.get(), this_instant() + kPatience) || read(ready.get(), &sign, 1) != 1) {
    throw std::runtime_error("the job's network did not start: " +
                             last_lines(read_memory_file(printed)));
  }
}

}  // namespace gridmarket::nodes
