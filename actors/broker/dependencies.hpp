// Holds a job back until its parents have succeeded, and fails it if one does not.
#pragma once

#include <map>

#include "actors/broker/task_table.hpp"

namespace gridmarket {

/// A blocked job's JobWaits is all that is recorded. The rest is worked out again at a restart.
class Dependencies {
 public:
  explicit Dependencies(TaskTable& task_table) : task_table_(task_table) {}

  /// Blocks a job that has just been opened, or fails it, as its parents require.
  void admit(Job& job, Context& context);
  /// Takes up the jobs that were blocked before a restart.
  void start(Context& context);
  /// Returns the jobs that may now have tasks to place. It may be told of one end many times.
  std::vector<JobId> after_end(JobId parent, Context& context);
  void after_gathering(const InputsGathered& gathered, Context& context);

 private:
  /// Returns false if the parent has not failed.
  bool fail_with(JobId parent, Job& job, Context& context);
  void release(Job& job, Context& context);

  TaskTable& task_table_;
  /// For each open parent, the jobs that wait for it.
  std::map<JobId, std::vector<JobId>> children_;
  /// For each of those jobs, how many of its parents are open.
  std::map<JobId, std::size_t> open_parents_;
};

}  // namespace gridmarket
