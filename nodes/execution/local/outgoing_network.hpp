// Gives a sandbox outgoing connections through slirp4netns, which needs no privilege.
#pragma once

#include <optional>

#include "nodes/execution/child_process.hpp"

namespace gridmarket::nodes {

/// The address at which a sandbox reaches this machine's name server.
inline constexpr std::string_view kSandboxNameServer = "10.0.2.3";

/// Words to put before bubblewrap. They make the network namespace outside it, so that slirp4netns
/// can enter, and the job has no power over it.
std::vector<std::string> own_network_command();

/// slirp4netns exits when this goes, or when this process dies.
class OutgoingNetwork {
 public:
  /// Waits until the namespace of that process has its network. Throws with the cause.
  explicit OutgoingNetwork(pid_t process);

 private:
  Descriptor lifeline_;
  std::optional<ChildProcess> helper_;
};

}  // namespace gridmarket::nodes
