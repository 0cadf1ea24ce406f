// Fetches the files of results for the broker, and delivers them once the journal has the result.
#pragma once

#include "nodes/buying/job_notifier.hpp"
#include "nodes/buying/result_inbox.hpp"
#include "nodes/jobs/job_blobs.hpp"

namespace gridmarket::nodes {

/// How the delivery of a job's results stands.
struct Deliveries {
  bool under_way = false;
  /// Why a result could not be delivered. It is kept until `retry`.
  std::optional<std::string> error;
};

/// Any thread may call it. The work is done in order, on a thread of its own.
class Collector {
 public:
  Collector(NodeEnvironment& environment, JobBlobs& job_blobs, JobNotifier& notifier,
            TellRole tell);

  /// Delivers what the last run left, and begins to prune old jobs.
  void start();
  void close() { pool_.close(); }

  /// As Context::fetch_result.
  bool fetch(const TaskChanged& result);
  /// Takes each fact once it is committed.
  void observe(const Fact& fact);

  Deliveries deliveries(JobId job, std::optional<std::uint32_t> item = {}) const;
  void retry(JobId job);
  /// Runs `task` once every result that is on record by now has been delivered, or has failed to
  /// be.
  void after_deliveries(std::function<void()> task) { pool_.run(std::move(task)); }
  /// No job is pruned while this is held.
  std::unique_lock<std::mutex> pause_pruning() { return std::unique_lock(pruning_); }
  const ResultInbox& inbox() const { return inbox_; }

 private:
  struct PendingResult {
    /// The blobs that are being fetched. There are none once the files are safe.
    std::vector<BlobId> awaited;
    std::optional<std::string> delivery_error;
    /// It is the checkpoint that its task goes on from.
    bool in_use = false;
    /// For a checkpoint that has not counted yet, the number under which its attempt's logs are
    /// saved.
    std::uint32_t shown = 0;
  };

  void fetch_blobs(const TaskChanged& result, const TaskOutput& output, std::vector<BlobId> rest);
  TransferStatus admit(const TaskChanged& result, TaskOutput output);
  void report(const Attempt& attempt, TransferStatus status);
  void deliver(const Attempt& attempt);
  void discard(const Attempt& attempt);
  std::optional<PendingResult> find(const Attempt& attempt) const;
  void set(const Attempt& attempt, PendingResult result);
  void prune();

  NodeEnvironment& environment_;
  JobBlobs& job_blobs_;
  JobNotifier& notifier_;
  TellRole tell_;
  ResultInbox inbox_;
  std::mutex pruning_;
  mutable std::mutex mutex_;
  std::map<Attempt, PendingResult> pending_;
  TaskPool pool_{1};
};

}  // namespace gridmarket::nodes
