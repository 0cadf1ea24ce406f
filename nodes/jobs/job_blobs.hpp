// A node's blobs, who may fetch each, and how long each is kept.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "nodes/hosting/node_environment.hpp"
#include "nodes/jobs/command_spec.hpp"
#include "nodes/jobs/tree_readers.hpp"
#include "nodes/staging/blob_transfer.hpp"
#include "nodes/system/task_pool.hpp"

namespace gridmarket::nodes {

/// The sellers that a job was offered to may fetch its inputs until it ends. They are kept past a
/// failure if its plan says so. A buyer may fetch an attempt's output until the contract closes.
/// Any thread may call it.
class JobBlobs {
 public:
  explicit JobBlobs(NodeEnvironment& environment);

  const BlobStore& store() const { return store_; }
  ContentStore& content() { return content_; }
  /// Those of the jobs whose inputs are kept.
  std::set<ContentHash> trees_in_use() const;
  BlobTransfer& blob_transfer() { return *blob_transfer_; }

  void observe(const Fact& fact);
  /// Keeps the inputs of a job that failed before this node started, if its plan says so.
  void recall_failed(const Submission& job);
  /// Whether the job has inputs, and they are still kept.
  bool keeps_inputs(JobId job) const;
  /// Removes the inputs that were kept for a job that has ended.
  void drop_inputs(JobId job);
  void keep_task_output(const ContractId& contract, const TaskOutput& task_output);
  void drop_task_output(const ContractId& contract);
  /// Ends the transfer of a blob, and removes our copy. A blob of our own stays.
  void drop_fetched(BlobId blob);
  /// Removes the blobs that no recorded fact refers to. Call it at the start, before any is made.
  void sweep();
  /// No listener of a transfer is called after this.
  void close() { blob_transfer_.reset(); }

 private:
  struct JobInputs {
    /// Only its numbers of blobs and its trees are set.
    CommandSpec blobs;
    std::uint32_t items = 0;
    bool outlast_failure = false;

    std::vector<std::uint64_t> all_blobs() const;
  };

  void keep_inputs(const Submission& job);
  void end_job(JobId job, bool failed);
  void follow_checkpoint(const TaskChanged& task);
  bool may_fetch(Party party, BlobId blob) const;
  void discard(std::uint64_t blob);

  BlobStore store_;
  ContentStore content_{store_};
  mutable std::mutex mutex_;
  mutable TreeReaders tree_readers_{content_};
  std::map<std::uint64_t, std::set<Party>> readers_;
  std::map<JobId, JobInputs> inputs_;
  std::map<TaskId, std::uint64_t> checkpoints_;
  std::multimap<ContractId, std::uint64_t> task_outputs_;
  /// Removing a large file can take seconds.
  TaskPool removals_{1};
  std::optional<BlobTransfer> blob_transfer_;
};

}  // namespace gridmarket::nodes
