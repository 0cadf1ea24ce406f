// The node's end of the step that runs its jobs in an allocation, one at a time.
#pragma once

#include "nodes/execution/child_process.hpp"
#include "nodes/execution/local/sandbox.hpp"
#include "nodes/execution/slurm/cluster.hpp"
#include "nodes/execution/stop_signal.hpp"

namespace gridmarket::nodes {

/// The step ends its job and exits when its input closes, so no job outlives this process.
class SlurmStep {
 public:
  /// Waits until the step is ready. Every call throws if it has gone, with what Slurm says of it.
  SlurmStep(const Cluster& cluster, AllocationId id, const Need& need, SandboxSettings sandbox,
            const StopSignal& stop);
  ~SlurmStep();

  /// Waits for the job to end, and raises `started` and `printed`.
  JobEnd run(const Job& job, const JobEvents& events);
  bool has_ended() const noexcept;

 private:
  void skip_to_greeting() const;
  /// Ends srun, and explains `symptom` by what srun and Slurm say.
  std::runtime_error explain(const std::exception& symptom);
  std::string describe_allocation() const;

  const Cluster& cluster_;
  AllocationId id_;
  const StopSignal& stop_;
  TemporaryFolder scratch_;
  Descriptor srun_errors_ = memory_file();
  std::optional<RunnerChannel> channel_;
  std::optional<ChildProcess> srun_;
};

}  // namespace gridmarket::nodes
