// A job in the journal, as its user names and sees it.
#pragma once

#include "nodes/control/job_requests.hpp"
#include "nodes/node.hpp"

namespace gridmarket::nodes {

/// "7", or "7.12" for an item.
std::string task_name(JobId job, std::optional<std::uint64_t> item);

class JobView {
 public:
  JobView(const Node& node, StoredJob job);
  /// Throws InputError unless `id` names a job that is on record, or one of its items.
  JobView(const Node& node, const std::string& id);

  JobId id() const { return job_.submission.job; }
  const StoredJob& stored() const { return job_; }
  const CommandSpec& command_spec() const { return command_spec_; }
  /// The one task in view: the item that was named, or a job that is no array.
  std::optional<std::uint32_t> item() const { return item_; }

  /// Throws InputError if the job has been pruned since.
  void refresh();
  /// Its latest state, which is `ready` if it has none.
  TaskChanged task(std::uint32_t item) const;
  /// All the tasks in view, in order. Those that never left come in runs, whose numbers rise in
  /// equal steps.
  void each_task(const std::function<void(const TaskChanged&)>& visit) const;

  JobRow row_of(const TaskChanged& task) const;
  JobRow summary() const;
  /// The full paths of the files that the task has delivered.
  std::vector<std::string> outputs_of(const TaskChanged& task) const;
  std::vector<StepRow> history(std::uint32_t item) const;
  /// Why its tasks that are `ready` wait.
  std::string why_waiting() const;
  /// Empty unless it is `ready` or `pending`.
  std::string why_waiting(const TaskChanged& task) const;

 private:
  TaskState shown_state(TaskState state) const;
  /// How long the task's current attempt has run, as this node saw it.
  Duration time_run(const StoredTask& task) const;
  std::string awaited_parents() const;
  /// Names the members that the job is confined to, where the reason is true only of them.
  std::string unreachable_sellers() const;
  std::string with_sellers(const Reason& reason) const;

  const Node& node_;
  const NodeEnvironment& environment_;
  StoredJob job_;
  CommandSpec command_spec_;
  std::optional<std::uint32_t> item_;
};

/// "90 done, 2 failed, 8 waiting"
std::string to_string(const Tally& tally);

}  // namespace gridmarket::nodes
