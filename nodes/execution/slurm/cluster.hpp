// A Slurm cluster, through its commands. Each call waits for Slurm, and throws what Slurm said.
#pragma once

#include "nodes/execution/slurm/slurm_output.hpp"
#include "nodes/execution/slurm_executor.hpp"

namespace gridmarket::nodes {

/// What an allocation has, on one machine.
struct AllocationShape {
  int cores = 1;
  /// The most that a job in it may use.
  Bytes memory;
  Duration time{};
};

struct FoundAllocation {
  QueueEntry entry;
  /// Its time is what is left.
  AllocationShape shape;
};

/// What an allocation needs beyond its job: the time to start and stop it, and the memory of the
/// programs that do.
inline constexpr Duration kAllocationTimeMargin = 15s;
inline constexpr Bytes kAllocationMemoryMargin{32 << 20};

class Cluster {
 public:
  /// `job_name` marks this node's allocations. A call gives up once `alarm` is readable.
  Cluster(SlurmSettings settings, std::string job_name, int alarm = -1);

  /// The partition, or the part of it that is reserved.
  SlurmPartition survey() const;
  std::vector<FoundAllocation> allocations() const;
  AllocationId submit(const AllocationShape& shape, const SlurmPartition& partition) const;
  /// Has Slurm check a submission, without making it.
  void rehearse(const AllocationShape& shape, const SlurmPartition& partition) const;
  void cancel(AllocationId id) const;
  void cancel_all() const;

  /// The command that runs serve_slurm_step in an allocation.
  std::vector<std::string> step_command(AllocationId id, const AllocationShape& shape) const;
  static std::vector<std::string> environment();

 private:
  std::vector<std::string> sbatch(const AllocationShape& shape,
                                  const SlurmPartition& partition) const;
  std::string ask(const std::vector<std::string>& command, Duration patience = 30s) const;

  SlurmSettings settings_;
  std::string job_name_;
  int alarm_;
};

/// The last lines that a command printed on standard error, as one.
std::string last_words(const std::string& complaints);

}  // namespace gridmarket::nodes
