#include "market/matching/task_batch.hpp"

#include <cmath>

namespace gridmarket {
namespace {

/// How many task starts one call of `improve` may forecast.
constexpr std::ptrdiff_t kImprovementEffort = 100'000;
constexpr std::size_t kNoBatchTask = SIZE_MAX;

/// When a resource's cores come free, in groups from the earliest.
class CoreReleases {
 public:
  explicit CoreReleases(const ColonyResource& resource)
      : groups_{{to_seconds(resource.busy_for), resource.cores}} {}

  double start_for(int cores) const {
    for (const Group& group : groups_) {
      cores -= group.cores;
      if (cores <= 0) {
        return group.free;
      }
    }
    return HUGE_VAL;
  }

  /// Returns the finish.
  double run(int cores, double seconds) {
    const Group taken{start_for(cores) + seconds, cores};
    auto next = groups_.begin();
    for (; next != groups_.end() && next->cores <= cores; ++next) {
      cores -= next->cores;
    }
    if (next != groups_.end()) {
      next->cores -= cores;
    }
    groups_.erase(groups_.begin(), next);
    groups_.insert(std::ranges::upper_bound(groups_, taken.free, {}, &Group::free), taken);
    return taken.free;
  }

 private:
  struct Group {
    double free;
    int cores;
  };
  std::vector<Group> groups_;
};

/// A queue with one task less and one more, either of which may be kNoBatchTask.
std::vector<std::size_t> exchanged(std::vector<std::size_t> queue, std::size_t out,
                                   std::size_t in) {
  std::erase(queue, out);
  if (in != kNoBatchTask) {
    queue.insert(std::ranges::upper_bound(queue, in), in);
  }
  return queue;
}

}  // namespace

TaskBatch::TaskBatch(std::span<const ColonyTask> tasks, std::span<const ColonyResource> resources,
                     std::span<const double> paces)
    : tasks_(tasks), resources_(resources) {
  std::vector<std::vector<double>> seconds(tasks.size(), std::vector(resources.size(), HUGE_VAL));
  std::vector<double> shortest(tasks.size(), HUGE_VAL);
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    for (std::size_t resource = 0; resource < resources.size(); ++resource) {
      const std::optional<Duration>& time = tasks[task].run_times[resource];
      if (time && tasks[task].cores <= resources[resource].cores) {
        seconds[task][resource] = to_seconds(std::max(*time, 1us)) / paces[resource];
        shortest[task] = std::min(shortest[task], seconds[task][resource]);
      }
    }
    if (std::isfinite(shortest[task])) {
      order_.push_back(task);
    }
  }
  std::ranges::stable_sort(order_, std::greater{},
                           [&](std::size_t task) { return shortest[task]; });
  for (const std::size_t task : order_) {
    seconds_.push_back(std::move(seconds[task]));
  }
}

BatchPlan TaskBatch::plan(const Chooser& choose) const {
  BatchPlan result{.ends = std::vector<double>(resources_.size())};
  std::vector<CoreReleases> releases(resources_.begin(), resources_.end());
  std::vector<double> finishes(resources_.size());
  for (std::size_t task = 0; task < size(); ++task) {
    const int cores = cores_of(task);
    for (std::size_t resource = 0; resource < finishes.size(); ++resource) {
      finishes[resource] = releases[resource].start_for(cores) + seconds_[task][resource];
    }
    const std::size_t chosen = choose(task, finishes);
    const double finish = releases[chosen].run(cores, seconds_[task][chosen]);
    result.resource_of.push_back(chosen);
    result.ends[chosen] = std::max(result.ends[chosen], finish);
  }
  return result;
}

void TaskBatch::improve(BatchPlan& plan) const {
  Queues queues(resources_.size());
  for (std::size_t task = 0; task < size(); ++task) {
    queues[plan.resource_of[task]].push_back(task);
  }
  std::ptrdiff_t effort = kImprovementEffort;
  while (relieve(plan, queues, effort)) {
  }
}

std::vector<ColonyPlacement> TaskBatch::placements(const BatchPlan& plan) const {
  std::vector<CoreReleases> releases(resources_.begin(), resources_.end());
  std::vector<ColonyPlacement> result;
  for (std::size_t task = 0; task < size(); ++task) {
    const std::size_t resource = plan.resource_of[task];
    const double stated = to_seconds(*tasks_[order_[task]].run_times[resource]);
    const double finish = releases[resource].run(cores_of(task), stated);
    result.push_back({order_[task], resource, from_seconds(finish)});
  }
  return result;
}

double TaskBatch::end_of(std::size_t resource, std::span<const std::size_t> queue) const {
  CoreReleases releases(resources_[resource]);
  double end = 0;
  for (const std::size_t task : queue) {
    end = std::max(end, releases.run(cores_of(task), seconds_[task][resource]));
  }
  return end;
}

/// Makes the first exchange after which both of its resources end before the makespan.
bool TaskBatch::relieve(BatchPlan& plan, Queues& queues, std::ptrdiff_t& effort) const {
  const std::size_t last = std::ranges::max_element(plan.ends) - plan.ends.begin();
  const auto exchange = [&](std::size_t task, std::size_t other, std::size_t swapped) {
    std::vector<std::size_t> here = exchanged(queues[last], task, swapped);
    std::vector<std::size_t> there = exchanged(queues[other], swapped, task);
    effort -= std::ssize(here) + std::ssize(there);
    const double end_here = end_of(last, here);
    const double end_there = end_of(other, there);
    if (std::max(end_here, end_there) >= plan.ends[last]) {
      return false;
    }
    plan.resource_of[task] = other;
    if (swapped != kNoBatchTask) {
      plan.resource_of[swapped] = last;
    }
    plan.ends[last] = end_here;
    plan.ends[other] = end_there;
    queues[last] = std::move(here);
    queues[other] = std::move(there);
    return true;
  };
  for (const std::size_t task : queues[last]) {
    for (std::size_t other = 0; other < queues.size(); ++other) {
      for (std::size_t i = 0; other != last && i <= queues[other].size() && effort > 0; ++i) {
        if (exchange(task, other, i == 0 ? kNoBatchTask : queues[other][i - 1])) {
          return true;
        }
      }
    }
  }
  return false;
}

}  // namespace gridmarket
