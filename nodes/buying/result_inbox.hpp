// The files of results on the buyer's disk: first stored as archives, and then unpacked in place.
#pragma once

#include <set>

#include "nodes/buying/delivery_record.hpp"
#include "nodes/hosting/node_environment.hpp"
#include "nodes/jobs/command_spec.hpp"
#include "nodes/staging/blob_store.hpp"

namespace gridmarket::nodes {

/// Where an array's outputs go, and a single job's if they cannot take their own paths.
std::filesystem::path outputs_folder(const std::filesystem::path& origin, JobId job);
/// Where the last checkpoint of a job that did not succeed goes.
std::filesystem::path checkpoint_folder(const std::filesystem::path& origin, JobId job);

/// The saved streams of an attempt that was handed back or lost.
struct AttemptLogs {
  /// Holds "out" and "err", unless they were empty. It is absent if nothing was saved.
  std::filesystem::path folder;

  /// This file is there if the next attempt went on from this one's checkpoint.
  std::filesystem::path continued_mark() const { return folder / "continued"; }
};

/// An archive that is here is a result that has not been delivered. Each call throws if the
/// disk fails.
class ResultInbox {
 public:
  ResultInbox(const NodeEnvironment& environment, const BlobStore& store);

  std::set<Attempt> list() const;
  /// Takes the seller's blobs from the store, durably. Throws InputError for one that could
  /// never be delivered.
  void admit(const Attempt& attempt, Party seller, const TaskOutput& task_output) const;
  /// Saves the streams of an attempt that did not end its task. The user knows it as `shown`.
  void save_logs(TaskId task, std::uint32_t shown, Party seller,
                 const TaskOutput& task_output) const;
  /// Unpacks the streams among the logs, and the outputs or the checkpoint where the job was
  /// submitted. It is safe to repeat.
  void deliver(const Attempt& attempt) const;
  /// The folder that took a single job's outputs, if they did not take their own paths.
  std::optional<std::filesystem::path> set_aside_in(JobId job) const;
  /// Of the last result that brought the task any outputs.
  std::optional<DeliveryRecord> delivery_of(TaskId task) const;
  void discard(const Attempt& attempt) const;
  /// For a task that has ended and is to run again: its streams become those of an earlier attempt.
  void retire_logs(const TaskChanged& task) const;

  std::filesystem::path logs_of(JobId job) const;
  /// Holds "out" or "err" if that stream was long.
  std::filesystem::path logs_of(TaskId task) const;
  AttemptLogs logs_of(TaskId task, std::uint32_t shown) const;

 private:
  std::filesystem::path archive(const Attempt& attempt, std::string_view part) const;
  Time last_expected_change(const StoredJob& job, const CommandSpec& command) const;
  Unpacking destination_of(TaskId task, std::string_view part) const;

  const NodeEnvironment& environment_;
  const BlobStore& store_;
};

}  // namespace gridmarket::nodes
