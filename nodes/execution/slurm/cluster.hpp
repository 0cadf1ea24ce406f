// A Slurm cluster, through its commands. Each call waits for Slurm, and throws what Slurm said.
#pragma once

#include "nodes/execution/slurm/slurm_output.hpp"
#include "nodes/execution/slurm_executor.hpp"

namespace gridmarket::nodes {

/// What a job needs of an allocation, on one machine.
struct Need {
  int cores = 0;
  Bytes memory;
  Duration time{};
  /// True if the job can do with less time where Slurm will not give that much.
  bool open_ended = false;
  int gpus = 0;
};

/// What an allocation needs beyond its job: the time to start and stop it, and the memory of the
/// programs that do.
inline constexpr Duration kAllocationTimeMargin = 15s;
inline constexpr Bytes kAllocationMemoryMargin{32 << 20};

class Cluster {
 public:
  /// `job_name` marks this node's allocations. A call gives up once `alarm` is readable.
  Cluster(SlurmSettings settings, std::string job_name, int alarm = -1);

  /// The partition, or the part of it that is reserved. One thread at a time.
  SlurmPartition survey();
  /// All this user's jobs, since a site may rename ours.
  std::vector<QueueEntry> queue() const;
  /// What one of this node's allocations was submitted for, as its comment records it. It has no
  /// cores if the site has rewritten that. Nothing for any other job.
  std::optional<Need> purpose_of(const QueueEntry& entry) const;

  AllocationId submit(const Need& need, Duration time, const SlurmPartition& partition) const;
  /// Has Slurm check a submission without making it. Gives the expected start, if Slurm does.
  std::string rehearse(const Need& need, Duration time, const SlurmPartition& partition) const;
  void cancel(AllocationId id) const;
  /// Cancels these, and any other with this node's name. It waits only a few seconds.
  void cancel_all(const std::vector<AllocationId>& known) const;

  /// The command that runs serve_slurm_step in an allocation.
  std::vector<std::string> step_command(AllocationId id, const Need& need) const;
  static std::vector<std::string> environment();

 private:
  std::vector<std::string> sbatch(const Need& need, Duration time,
                                  const SlurmPartition& partition) const;
  /// Gives its standard output, and then its standard error.
  std::string ask(const std::vector<std::string>& command, Duration patience = 30s) const;
  std::string show(const std::string& subject) const;

  SlurmSettings settings_;
  std::string job_name_;
  int alarm_;
  /// Read at the first survey.
  std::string config_;
};

}  // namespace gridmarket::nodes
