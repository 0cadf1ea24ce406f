// One sandbox: its folders, its user, and the runner that waits in it for jobs.
#pragma once

#include <optional>

#include "nodes/execution/child_process.hpp"
#include "nodes/execution/local/cgroup.hpp"
#include "nodes/execution/local/outgoing_network.hpp"
#include "nodes/execution/runner/runner_channel.hpp"
#include "nodes/execution/sandbox_settings.hpp"
#include "nodes/execution/sandbox_spec.hpp"
#include "nodes/system/temporary_folder.hpp"

namespace gridmarket::nodes {

/// Makes the scratch folder, or removes what a killed process left in it.
void clear_scratch(const SandboxSettings& settings);

/// The runner ends its job and exits when its channel closes, so nothing outlives this process.
class Sandbox {
 public:
  /// Starts the sandbox, and does not wait for it. `cgroups` is from claim_cgroup.
  Sandbox(const SandboxSettings& settings, const std::filesystem::path& cgroups,
          const SandboxSpec& spec);
  ~Sandbox();

  /// Waits for the runner. If that fails to start, throws with what it or bubblewrap printed.
  void await_ready();

  RunnerChannel& channel() { return *channel_; }
  std::optional<Cgroup>& cgroup() { return cgroup_; }
  uid_t user() const { return user_; }
  /// A folder of this sandbox's that its jobs cannot see.
  const std::filesystem::path& folder() const { return folder_.path(); }
  /// Where the working folders are, for this process and for a job.
  std::filesystem::path jobs_outside() const { return folder() / "job"; }
  const std::string& jobs_inside() const { return jobs_inside_; }

 private:
  uid_t user_;
  TemporaryFolder folder_;
  std::string jobs_inside_;
  std::optional<Cgroup> cgroup_;
  /// What bubblewrap and the runner print until the runner is ready.
  Descriptor startup_errors_ = memory_file();
  std::optional<RunnerChannel> channel_;
  std::optional<ChildProcess> process_;
  bool wants_network_;
  std::optional<OutgoingNetwork> network_;
  bool ready_ = false;
};

}  // namespace gridmarket::nodes
