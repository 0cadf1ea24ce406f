#include "nodes/execution/slurm_executor.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <ranges>
#include <thread>

#include "market/input_error.hpp"
#include "market/values/units.hpp"
#include "nodes/execution/endings.hpp"
#include "nodes/execution/event_gate.hpp"
#include "nodes/execution/slurm/allocation_table.hpp"
#include "nodes/execution/slurm/step.hpp"
#include "nodes/identity/digest.hpp"
#include "nodes/log.hpp"

namespace gridmarket::nodes {
namespace {

/// Slurm's controller serves a whole site, so it is asked seldom. The queue is polled only while an
/// allocation is in it: soon after a submission, and then ever less often.
constexpr Duration kFirstQueuePoll = 100ms;
constexpr Duration kSurveyPeriod = 10s;

/// The same after a restart, and different for each node of one user.
std::string slurm_job_name(const std::filesystem::path& scratch) {
  const Digest digest = digest_of(weakly_canonical(scratch).string());
  return fmt::format("gridmarket-{:02x}", fmt::join(std::span(digest).first(6), ""));
}

/// Carries out what the AllocationTable decides. One thread runs Slurm's commands, and each running
/// allocation has another, which takes waiting jobs and follows them.
class SlurmExecutor final : public Executor {
 public:
  SlurmExecutor(const SlurmSettings& slurm, SandboxSettings sandbox, JobEvents events)
      : slurm_(slurm),
        sandbox_(std::move(sandbox)),
        gate_(std::move(events)),
        job_name_(slurm_job_name(absolute(sandbox_.scratch))),
        cluster_(slurm, job_name_, closing_.descriptor()) {
    clear_scratch(sandbox_);
    try {
      partition_ = cluster_.survey();
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      outage_ = error.what();
    }
    command_thread_ = std::jthread([this] { run_commands(); });
  }

  ~SlurmExecutor() override {
    gate_.close();
    {
      const Lock lock(mutex_);
      closing_.set(StopSignal::Request::abandon);
      for (auto& [id, worker] : workers_) {
        worker.stop.set(StopSignal::Request::abandon);
      }
    }
    table_changed_.notify_one();
    work_.notify_all();
    command_thread_.join();
    workers_.clear();
    try {
      const auto known = std::views::keys(table_.allocations);
      Cluster(slurm_, job_name_).cancel_all({known.begin(), known.end()});
    } catch (const std::exception& error) {
      log_warning(
          fmt::format("idle allocations will end by themselves in some minutes: {}", error.what()));
    }
  }

  void start(Job job) override {
    const Lock lock(mutex_);
    if (std::optional<JobEnd> refusal =
            outage_ ? never_started(job.contract, *outage_) : refusal_of(job, partition_.cores)) {
      table_.never_run.push_back(std::move(*refusal));
    } else {
      table_.add(std::move(job), partition_);
      work_.notify_all();
    }
    table_changed_.notify_one();
  }

  void stop(const ContractId& contract) override {
    const Lock lock(mutex_);
    for (auto& [id, worker] : workers_) {
      if (worker.contract == contract && !is_closing()) {
        worker.stop.set(StopSignal::Request::stop);
      }
    }
    table_.withdraw(contract);
    table_changed_.notify_one();
  }

  bool has_queue() const override { return true; }

  Capacity capacity() const override {
    const Lock lock(mutex_);
    const std::string outage = outage_.value_or(table_.outage());
    return outage.empty() ? capacity_of(partition_, table_.idle_cores())
                          : Capacity{.outage = outage};
  }

  Limits fit(Limits paid_for, int cores_asked, Bytes memory_asked) const override {
    const Lock lock(mutex_);
    return fit_to(partition_, paid_for, cores_asked, memory_asked);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  using State = Allocation::State;

  /// The thread of a running allocation.
  struct AllocationWorker {
    std::optional<ContractId> contract;
    StopSignal stop;
    bool has_finished = false;
    std::jthread thread;
  };

  bool is_closing() const { return closing_.request() == StopSignal::Request::abandon; }

  /// Does slow work with the lock released. Gives the message of what it threw.
  template <class Work>
  static std::optional<std::string> unlocked(Lock& lock, const Work& work) {
    std::optional<std::string> failure;
    lock.unlock();
    try {
      work();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    lock.lock();
    return failure;
  }

  void run_commands() {
    Lock lock(mutex_);
    while (!is_closing()) {
      const Instant now = this_instant();
      const std::optional<AllocationRequest> request = table_.plan(partition_, slurm_.linger, now);
      const auto finished = std::ranges::find_if(table_.allocations, [this](const auto& entry) {
        return entry.second.state == State::closed &&
               (!workers_.contains(entry.first) || workers_.at(entry.first).has_finished);
      });
      if (table_.has(State::closed)) {
        work_.notify_all();
      }
      if (!table_.never_run.empty() || !table_.reasons.empty()) {
        report(lock);
      } else if (now >= poll_at_) {
        poll_queue(lock);
      } else if (now >= survey_at_) {
        survey(lock);
      } else if (finished != table_.allocations.end()) {
        release(lock, finished->first);
      } else if (request && !outage_) {
        submit(lock, *request);
      } else {
        const Instant plan_at = table_.is_empty() ? kLastInstant : now + 1s;
        table_changed_.wait_until(lock, std::min({poll_at_, survey_at_, plan_at}));
      }
    }
  }

  void report(Lock& lock) {
    const auto reasons = std::exchange(table_.reasons, {});
    const auto ends = std::exchange(table_.never_run, {});
    unlocked(lock, [&] {
      for (const auto& [contract, reason] : reasons) {
        gate_.events().queued(contract, reason);
      }
      std::ranges::for_each(ends, gate_.events().ended);
    });
  }

  /// Jobs that would have to wait for Slurm's recovery are better run elsewhere.
  void begin_outage(const std::string& cause) {
    if (!std::exchange(outage_, cause) && !is_closing()) {
      log_warning("selling nothing for now: " + cause);
    }
    table_.abandon_waiting(cause, this_instant());
  }

  void survey(Lock& lock) {
    SlurmPartition partition;
    if (const auto failure = unlocked(lock, [&] { partition = cluster_.survey(); })) {
      begin_outage(*failure);
    } else {
      partition_ = std::move(partition);
      if (std::exchange(outage_, std::nullopt)) {
        log_notice("Slurm's partition is for sale again");
      }
    }
    survey_at_ = this_instant() + kSurveyPeriod;
  }

  void submit(Lock& lock, const AllocationRequest& request) {
    const Need& need = request.need;
    AllocationId id{};
    if (const auto failure =
            unlocked(lock, [&] { id = cluster_.submit(need, request.time, partition_); })) {
      const bool takes_less = request.time > kShortestAllocation && !unlocked(lock, [&] {
                                cluster_.rehearse(need, kShortestAllocation, partition_);
                              });
      table_.on_rejected(request, *failure, takes_less, this_instant());
      survey_at_ = takes_less ? survey_at_ : this_instant();
    } else {
      table_.allocations[id] = {need, request.time, request.time, this_instant()};
    }
    // Even an sbatch that failed may have left a job in the queue.
    poll_gap_ = kFirstQueuePoll;
    poll_at_ = std::min(poll_at_, this_instant() + poll_gap_);
  }

  void poll_queue(Lock& lock) {
    std::vector<QueueEntry> queue;
    const auto failure = unlocked(lock, [&] { queue = cluster_.queue(); });
    if (failure) {
      begin_outage(*failure);
    } else if (!is_closing()) {
      adopt_unknown(queue);
      table_.on_queue(queue, this_instant());
      start_workers();
    }
    poll_gap_ = std::min(poll_gap_ * 3 / 2, kSurveyPeriod);
    poll_at_ = failure || table_.has(State::queued) ? this_instant() + poll_gap_ : kLastInstant;
  }

  /// Takes over the allocations that this node submitted before a restart.
  void adopt_unknown(const std::vector<QueueEntry>& queue) {
    for (const QueueEntry& entry : queue) {
      const std::optional<Need> purpose = cluster_.purpose_of(entry);
      const bool is_live = entry.state == "PENDING" || entry.obstacle() != Obstacle::kPermanent;
      if (purpose && is_live) {
        const bool is_usable = purpose->cores > 0 && entry.obstacle() < Obstacle::kMaintenance;
        table_.allocations.try_emplace(
            entry.id, Allocation{.purpose = *purpose,
                                 .wanted_at = this_instant(),
                                 .state = is_usable ? State::queued : State::closed});
      }
    }
  }

  void start_workers() {
    for (auto& [id, allocation] : table_.allocations) {
      if (allocation.state != State::starting || workers_.contains(id)) {
        continue;
      }
      try {
        AllocationWorker& worker = workers_[id];
        worker.thread = std::jthread([this, own = id, &worker] { serve(own, worker); });
      } catch (const std::exception& error) {
        workers_.erase(id);
        table_.on_failed(allocation, fmt::format("cannot follow a job: {}", error.what()),
                         this_instant());
      }
    }
  }

  void release(Lock& lock, AllocationId id) {
    auto worker = workers_.extract(id);
    const auto failure = unlocked(lock, [&] {
      worker = {};
      cluster_.cancel(id);
    });
    table_.allocations.erase(id);
    // If Slurm did not hear, a later poll finds the allocation again.
    if (failure) {
      poll_at_ = std::min(poll_at_, this_instant() + kSurveyPeriod);
    }
  }

  void serve(AllocationId id, AllocationWorker& worker) {
    Lock lock(mutex_);
    Allocation& allocation = table_.allocations.at(id);
    std::optional<SlurmStep> step;
    if (const auto failure = unlocked(
            lock, [&] { step.emplace(cluster_, id, allocation.purpose, sandbox_, worker.stop); })) {
      table_.on_failed(allocation, *failure, this_instant());
    } else {
      table_.on_step_ready(allocation, this_instant());
    }
    while (allocation.state != State::closed && !is_closing() && !step->has_ended()) {
      if (std::optional<Job> job = table_.take_for(allocation, this_instant())) {
        run(lock, std::move(*job), *step, allocation, worker);
      } else {
        work_.wait(lock);
      }
    }
    allocation.state = State::closed;
    unlocked(lock, [&] { step.reset(); });
    worker.has_finished = true;
    table_changed_.notify_one();
  }

  void run(Lock& lock, Job job, SlurmStep& step, Allocation& allocation, AllocationWorker& worker) {
    allocation.state = State::busy;
    worker.contract = job.contract;
    worker.stop.set(StopSignal::Request::none);
    const Duration promised = job.limits.time;
    job.limits.time = std::min(
        promised, allocation.left(this_instant()) - kAllocationTimeMargin - job.time_to_save());
    job.limits.time = std::max<Duration>(job.limits.time, std::min<Duration>(promised, 1s));
    JobEnd end;
    auto failure = unlocked(lock, [&] { end = step.run(job, gate_.events()); });
    if (end.limit == Limit::time && job.open_ended && job.limits.time < promised &&
        end.checkpoint.empty()) {
      failure = fmt::format("Slurm could give it only {}; with --time it waits for enough",
                            gridmarket::to_string(allocation.granted));
    }
    if (failure) {
      end.contract = job.contract;
      end.ending = JobEnding::lost;
      end.cause = *failure;
    }
    worker.contract.reset();
    allocation.state = failure ? State::closed : State::idle;
    allocation.wanted_at = this_instant();
    unlocked(lock, [&] { gate_.events().ended(std::move(end)); });
  }

  SlurmSettings slurm_;
  SandboxSettings sandbox_;
  EventGate gate_;
  StopSignal closing_;
  std::string job_name_;
  Cluster cluster_;

  mutable std::mutex mutex_;
  /// The command thread waits on the first, and the workers on the second.
  std::condition_variable table_changed_;
  std::condition_variable work_;
  /// As last surveyed. Only the command thread changes it.
  SlurmPartition partition_;
  std::optional<std::string> outage_;
  AllocationTable table_;
  Instant survey_at_ = this_instant() + kSurveyPeriod;
  Instant poll_at_{};
  Duration poll_gap_ = kFirstQueuePoll;
  std::map<AllocationId, AllocationWorker> workers_;
  std::jthread command_thread_;
};

}  // namespace

std::unique_ptr<Executor> make_slurm_executor(const SlurmSettings& slurm, SandboxSettings sandbox,
                                              JobEvents events) {
  return std::make_unique<SlurmExecutor>(slurm, std::move(sandbox), std::move(events));
}

}  // namespace gridmarket::nodes
