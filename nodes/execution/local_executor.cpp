#include "nodes/execution/local_executor.hpp"

#include <fmt/format.h>

#include <list>

#include "nodes/execution/endings.hpp"
#include "nodes/execution/event_gate.hpp"
#include "nodes/execution/gpus.hpp"
#include "nodes/execution/local/job_run.hpp"
#include "nodes/execution/local/processor_shares.hpp"
#include "nodes/machine.hpp"

namespace gridmarket::nodes {
namespace {

/// Each running job has a thread that waits on its sandbox, so that one job's staging or printing
/// never delays another. Threads are made when first needed.
class LocalExecutor final : public Executor {
 public:
  LocalExecutor(SandboxSettings settings, int cores, JobEvents events)
      : cores_(cores),
        memory_(this_machine("/").memory),
        gpu_count_(std::ssize(settings.gpus)),
        gpu_devices_(settings.gpu_devices),
        gate_(std::move(events)),
        free_cores_(cores),
        free_gpus_(settings.gpus) {
    if (cores > 0) {
      sandboxes_.emplace(std::move(settings), cores, background_);
    }
  }

  ~LocalExecutor() override {
    gate_.close();
    {
      const std::scoped_lock lock(mutex_);
      waiting_.clear();
      for (RunningJob& running : running_) {
        running.stop.set(StopSignal::Request::abandon);
      }
    }
    job_threads_.close();
    background_.close();
  }

  void start(Job job) override {
    if (std::optional<JobEnd> refusal = refusal_of(job, cores_)) {
      report_later(std::move(*refusal));
      return;
    }
    if (job.gpus < 0 || job.gpus > gpu_count_) {
      report_later(never_started(
          job.contract, fmt::format("it needs {} GPUs, and {} are here", job.gpus, gpu_count_)));
      return;
    }
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(job));
    start_what_fits();
  }

  void stop(const ContractId& contract) override {
    const std::scoped_lock lock(mutex_);
    for (RunningJob& running : running_) {
      if (running.job.contract == contract) {
        running.stop.set(StopSignal::Request::stop);
      }
    }
    if (std::erase_if(waiting_, [&](const Job& job) { return job.contract == contract; }) > 0) {
      report_later(stopped_in_queue(contract));
      start_what_fits();
    }
  }

  Capacity capacity() const override {
    const std::scoped_lock lock(mutex_);
    return {.cores = cores_,
            .memory = memory_,
            .widest_job = cores_,
            .load = cores_ > 0 ? static_cast<double>(cores_ - free_cores_) / cores_ : 0,
            .backs_promises = true};
  }

 private:
  struct RunningJob {
    Job job;
    StopSignal stop;
    std::vector<int> gpus;
  };

  /// For a job that never ran. Our caller may hold a lock that its own listener takes.
  void report_later(JobEnd end) {
    background_.run([this, end = std::move(end)] { gate_.events().ended(end); });
  }

  /// Call it with the lock held.
  void start_what_fits() {
    for (; !waiting_.empty() && waiting_.front().limits.cores <= free_cores_ &&
           waiting_.front().gpus <= std::ssize(free_gpus_);
         waiting_.pop_front()) {
      const ContractId contract = waiting_.front().contract;
      try {
        if (job_threads_.threads() == running_.size()) {
          job_threads_.add_thread();
        }
        const auto running = running_.emplace(running_.end(), std::move(waiting_.front()));
        free_cores_ -= running->job.limits.cores;
        running->gpus.assign(free_gpus_.end() - running->job.gpus, free_gpus_.end());
        free_gpus_.resize(free_gpus_.size() - running->gpus.size());
        job_threads_.run([this, running] { run(running); });
      } catch (const std::exception& error) {
        report_later(never_started(contract, error.what()));
      }
    }
  }

  void run(std::list<RunningJob>::iterator running) {
    const int cores = running->job.limits.cores;
    std::unique_lock lock(mutex_);
    // The kernel put this thread on an idle processor if it had one, which keeps two nodes on one
    // machine out of each other's way.
    const cpu_set_t processors = processors_.take(cores, sched_getcpu());
    lock.unlock();

    JobEnd end = run_with_gpus(*running, processors);

    lock.lock();
    free_gpus_.insert(free_gpus_.end(), running->gpus.begin(), running->gpus.end());
    running_.erase(running);
    free_cores_ += cores;
    processors_.give_back(processors);
    start_what_fits();
    lock.unlock();
    gate_.events().ended(std::move(end));
  }

  /// A sandbox with devices is gone when this returns, so they are free for the next job.
  JobEnd run_with_gpus(RunningJob& running, const cpu_set_t& processors) {
    try {
      if (!running.gpus.empty()) {
        attach_gpus(running.job, running.gpus, gpu_devices_);
      }
    } catch (const std::exception& error) {
      return never_started(running.job.contract, error.what());
    }
    return run_job(running.job, processors, *sandboxes_, running.stop, gate_.events());
  }

  int cores_;
  Bytes memory_;
  std::ptrdiff_t gpu_count_;
  std::filesystem::path gpu_devices_;
  EventGate gate_;
  TaskPool background_{1};
  std::optional<SandboxPool> sandboxes_;

  mutable std::mutex mutex_;
  std::deque<Job> waiting_;
  std::list<RunningJob> running_;
  ProcessorShares processors_{usable_processors()};
  int free_cores_;
  std::vector<int> free_gpus_;
  TaskPool job_threads_{0};
};

}  // namespace

std::unique_ptr<Executor> make_local_executor(SandboxSettings settings, int cores,
                                              JobEvents events) {
  return std::make_unique<LocalExecutor>(std::move(settings), cores, std::move(events));
}

}  // namespace gridmarket::nodes
