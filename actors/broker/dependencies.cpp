#include "actors/broker/dependencies.hpp"

#include <fmt/core.h>

namespace gridmarket {

void Dependencies::admit(Job& job, Context& context) {
  const std::vector<JobId>& parents = job.plan().after;
  if (parents.empty()) {
    return;
  }
  std::size_t open = 0;
  for (const JobId parent : parents) {
    if (fail_with(parent, job, context)) {
      return;
    }
    if (task_table_.find(parent) != nullptr) {
      ++open;
      // A job that is run again may still be listed from before.
      if (std::vector<JobId>& children = children_[parent];
          job.plan().reruns == 0 || std::ranges::count(children, job.id()) == 0) {
        children.push_back(job.id());
      }
    }
  }
  if (open == 0) {
    release(job, context);
  } else {
    open_parents_[job.id()] = open;
    task_table_.explain(job, {Cause::kAwaitsParents}, context);
  }
}

void Dependencies::start(Context& context) {
  for (const JobId id : task_table_.blocked_jobs()) {
    Job& job = *task_table_.find(id);
    if (job.waits.cause == Cause::kAwaitsInputs) {
      // The host may have restarted too, and is asked again.
      context.journal(JobWaits{id, job.waits});
    } else {
      admit(job, context);
    }
  }
}

std::vector<JobId> Dependencies::after_end(JobId parent, Context& context) {
  open_parents_.erase(parent);
  const auto children = children_.extract(parent);
  if (!children) {
    return {};
  }
  std::vector<JobId> released;
  for (const JobId id : children.mapped()) {
    Job* job = task_table_.find(id);
    if (job != nullptr && !fail_with(parent, *job, context) && --open_parents_.at(id) == 0) {
      open_parents_.erase(id);
      release(*job, context);
      released.push_back(id);
    }
  }
  return released;
}

void Dependencies::after_gathering(const InputsGathered& gathered, Context& context) {
  Job* job = task_table_.find(gathered.job);
  if (job == nullptr || job->waits.cause != Cause::kAwaitsInputs) {
    return;
  }
  if (gathered.error.empty()) {
    task_table_.explain(*job, {}, context);
  } else {
    task_table_.give_up(*job, Outcome::kFailed, because(Cause::kAwaitsInputs, gathered.error),
                        context);
  }
}

bool Dependencies::fail_with(JobId parent, Job& job, Context& context) {
  const Reason* failure = task_table_.failure_of(parent);
  if (failure == nullptr) {
    return false;
  }
  // Down a chain, each job names the one that failed first.
  const Reason reason =
      failure->cause == Cause::kParentFailed
          ? *failure
          : because(Cause::kParentFailed,
                    fmt::format("it waited for job {}, which did not succeed: {}",
                                static_cast<std::uint32_t>(parent), to_string(*failure)));
  task_table_.give_up(job, Outcome::kFailed, reason, context);
  return true;
}

void Dependencies::release(Job& job, Context& context) {
  task_table_.explain(job, {job.plan().inputs_from.empty() ? Cause::kNone : Cause::kAwaitsInputs},
                      context);
}

}  // namespace gridmarket
