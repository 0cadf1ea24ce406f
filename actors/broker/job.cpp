#include "actors/broker/job.hpp"

#include <algorithm>

namespace gridmarket {

TaskChanged TaskHistory::to_fact() const {
  return {.attempt = last,
          .cancelled = cancelled,
          .attempts = attempts,
          .losses = losses,
          .cost = saved.cost,
          .saved = saved};
}

TaskHistory TaskHistory::from_fact(const TaskChanged& fact) {
  const Attempt last{fact.attempt.task, std::max(fact.attempt.number, fact.last_number)};
  return {last, fact.attempts, fact.losses, fact.saved, fact.cancelled};
}

std::shared_ptr<const TaskSpec> Job::spec_of(const TaskHistory& task) const {
  if (!submission_.lines && task.saved.checkpoint == 0) {
    return submission_.spec;
  }
  auto own = std::make_shared<TaskSpec>(spec());
  if (submission_.lines) {
    own->line = submission_.lines->at(task.last.task.item);
  }
  own->resumes_from = task.saved.checkpoint;
  return own;
}

std::uint32_t Job::most_losses() const {
  return returned_.empty() ? 0 : std::ranges::max(returned_, {}, &TaskHistory::losses).losses;
}

TaskHistory Job::take() {
  if (returned_.empty()) {
    const std::uint32_t item = unsent_.lowest_run().first;
    unsent_.remove({item, item + 1});
    return {.last = {{id(), item}}};
  }
  const TaskHistory history = returned_.back();
  returned_.pop_back();
  return history;
}

std::optional<TaskHistory> Job::take_returned(TaskId task) {
  const auto found =
      std::ranges::find(returned_, task, [](const TaskHistory& each) { return each.last.task; });
  if (found == returned_.end()) {
    return std::nullopt;
  }
  const TaskHistory history = *found;
  returned_.erase(found);
  return history;
}

TaskChanged Job::take_unsent() {
  const UnsentItems::Run run = unsent_.lowest_run();
  unsent_.remove(run);
  return {.attempt = {{id(), run.first}}, .count = run.end - run.first};
}

bool Job::take(const TaskChanged& task) {
  return unsent_.remove({task.attempt.task.item, task.attempt.task.item + task.count});
}

void Job::close(const TaskChanged& tasks) {
  open_ -= tasks.count;
  if (!submission_.plan || tasks.state == TaskState::kDone) {
    return;
  }
  failures_ += tasks.state == TaskState::kFailed ? tasks.count : 0;
  if (failure_.cause == Cause::kNone) {
    const Reason& reason = tasks.execution.reason;
    failure_ = reason.cause != Cause::kNone ? reason : Reason{Cause::kExitCode};
  }
}

std::uint32_t Job::allowed_by_plan() const {
  if (blocked() || halted()) {
    return 0;
  }
  const std::uint32_t cap = plan().max_running;
  return cap == 0 ? unplaced() : std::min(unplaced(), cap - std::min(cap, dispatched()));
}

}  // namespace gridmarket
