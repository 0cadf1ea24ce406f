// A batch of tasks to share among resources: how a plan for it is made, judged and improved.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "market/policies/colony.hpp"

namespace gridmarket {

struct BatchPlan {
  /// By task, in the batch's order.
  std::vector<std::size_t> resource_of;
  /// By resource: the seconds until its last task ends, or 0 if it has none.
  std::vector<double> ends;

  double makespan() const { return std::ranges::max(ends); }
};

/// Its tasks are those that can run somewhere, numbered from the longest, and start in that order.
class TaskBatch {
 public:
  /// `paces` is by resource: in judging a plan, its run times are divided by it.
  TaskBatch(std::span<const ColonyTask> tasks, std::span<const ColonyResource> resources,
            std::span<const double> paces);

  std::size_t size() const { return order_.size(); }

  /// Gives a task's resource from the seconds until it would finish on each, which are infinite
  /// where it cannot run.
  using Chooser = std::function<std::size_t(std::size_t task, std::span<const double> finishes)>;
  BatchPlan plan(const Chooser& choose) const;

  /// Moves or swaps tasks off the resource that ends last while that helps, for a bounded effort.
  void improve(BatchPlan& plan) const;

  std::vector<ColonyPlacement> placements(const BatchPlan& plan) const;

 private:
  using Queues = std::vector<std::vector<std::size_t>>;

  int cores_of(std::size_t task) const { return tasks_[order_[task]].cores; }
  double end_of(std::size_t resource, std::span<const std::size_t> queue) const;
  bool relieve(BatchPlan& plan, Queues& queues, std::ptrdiff_t& effort) const;

  std::span<const ColonyTask> tasks_;
  std::span<const ColonyResource> resources_;
  std::vector<std::size_t> order_;
  /// By task and resource, at the resource's pace.
  std::vector<std::vector<double>> seconds_;
};

}  // namespace gridmarket
