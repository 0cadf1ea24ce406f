// Decides which job runs in which allocation, what to ask of Slurm next, and when to give a job
// back. It does no I/O.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "nodes/execution/slurm/offer.hpp"
#include "nodes/system/descriptor.hpp"

namespace gridmarket::nodes {

/// Each allocation costs the node a thread and an srun.
inline constexpr std::size_t kMostAllocations = 256;

struct Allocation {
  /// It is `starting` from when Slurm runs it until its step is ready, and `closed` until it has
  /// been cancelled.
  enum class State : std::uint8_t { queued, starting, idle, busy, closed };

  /// The need of the job that it was submitted for.
  Need purpose;
  /// Its time limit, as we asked for it and as Slurm has it.
  Duration asked{};
  Duration granted{};
  /// When it last had a job, or a job waited for it.
  Instant wanted_at;
  State state = State::queued;
  /// Known once it runs.
  Instant ends_at = kLastInstant;
  /// Slurm's reason for keeping it queued, or empty.
  std::string reason;
  /// When it gives up, if a usage limit holds it although none of this user's jobs runs.
  Instant gives_up_at = kLastInstant;

  Duration left(Instant now) const { return std::min(granted, ends_at - now); }
  bool fits(const Need& need, Instant now) const;
};

struct AllocationRequest {
  Need need;
  Duration time{};
};

class AllocationTable {
 public:
  std::map<AllocationId, Allocation> allocations;
  /// For the executor to report: the jobs that will not run here, and why others wait.
  std::vector<JobEnd> never_run;
  std::vector<std::pair<ContractId, std::string>> reasons;

  void add(Job job, const SlurmPartition& partition);
  /// Ends a job, if it is waiting.
  void withdraw(const ContractId& contract);
  /// Removes the first waiting job that fits in the allocation.
  std::optional<Job> take_for(const Allocation& allocation, Instant now);
  /// Ends the waiting jobs that no running allocation could take.
  void abandon_waiting(const std::string& cause, Instant now);

  /// Pairs waiting jobs with the allocations that have none, and closes those that are not needed.
  /// Gives the allocation to submit next, if any.
  std::optional<AllocationRequest> plan(const SlurmPartition& partition, Duration linger,
                                        Instant now);

  /// Takes in Slurm's list of this user's jobs.
  void on_queue(const std::vector<QueueEntry>& queue, Instant now);
  /// `takes_less` says that Slurm would accept the same with less time.
  void on_rejected(const AllocationRequest& request, const std::string& cause, bool takes_less,
                   Instant now);
  void on_step_ready(Allocation& allocation, Instant now);
  /// Closes an allocation that came to nothing, and gives back a job that waited for it.
  void on_failed(Allocation& allocation, const std::string& cause, Instant now);

  /// Why Slurm will not run even the least of jobs, or empty.
  std::string outage() const;
  int idle_cores() const;
  bool has(Allocation::State state) const;
  bool is_empty() const { return allocations.empty() && waiting_.empty() && setbacks_.empty(); }

 private:
  struct WaitingJob {
    Job job;
    Need need;
    /// As last reported.
    std::string reason;
  };

  /// What went wrong with recent allocations of one size.
  struct Setback {
    std::string cause;
    /// The least time limit that Slurm has found too long.
    Duration too_long = kForever;
    /// The wait before the next submission, which doubles with each failure.
    Duration pause{};
    Instant retry_at;
    Instant forget_at;
    /// Until Slurm is seen to accept one, only one allocation of this size is queued at a time.
    bool is_probing = true;
  };
  /// Cores, memory, whether the job is open-ended, and GPUs.
  using Size = std::tuple<int, Bytes, bool, int>;
  static Size size_of(const Need& need) {
    return {need.cores, need.memory, need.open_ended, need.gpus};
  }

  std::optional<AllocationRequest> request_for(WaitingJob& waiting, const SlurmPartition& partition,
                                               Instant now);
  void on_pending(Allocation& allocation, const QueueEntry& entry, bool user_runs_jobs,
                  Instant now);
  void note_too_long(const Need& need, Duration time, const std::string& cause, Instant now);
  void back_off(const Need& need, const std::string& cause, Instant now);
  void report_reason(WaitingJob& waiting, const std::string& reason);
  /// Whether an allocation that runs, or with `or_queued` any, could take such a job.
  bool has_place_for(const Need& need, bool or_queued, Instant now) const;
  /// Ends the waiting jobs for which `is_lost` holds.
  void give_back(const std::string& cause, const std::function<bool(const Need&)>& is_lost);

  std::deque<WaitingJob> waiting_;
  std::map<Size, Setback> setbacks_;
};

}  // namespace gridmarket::nodes
