// Runs a job's unsuccessful tasks again, and then the jobs that failed for waiting on it.
#include <fmt/format.h>

#include <set>

#include "market/input_error.hpp"
#include "nodes/handlers/handlers.hpp"

namespace gridmarket::nodes {
namespace {

/// What the broker needs to open the job again. Throws InputError if it cannot be run again.
RetryJob prepare_retry(Node& node, const JobView& job) {
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("job {} cannot run again: {}", fmt::underlying(job.id()), why));
  };
  const CommandSpec& command = job.command_spec();
  Submission submission = job.stored().submission;
  submission.lines = node.environment.records.lines_of(job.id());
  if (is_streamed(command.input)) {
    throw refuse("its standard input came from 'run'");
  }
  if ((command.has_inputs() && !node.job_blobs.keeps_inputs(job.id())) ||
      (command.array == ArrayKind::kLines && !submission.lines)) {
    throw refuse("its inputs were not kept; those of 'submit' are, and those of 'run' are not");
  }
  for (const JobId parent : or_blank(submission.plan).after) {
    if (!node.environment.records.job(parent)) {
      throw refuse(fmt::format("its parent, job {}, has been pruned", fmt::underlying(parent)));
    }
  }
  JobNotifier::Subscription news(node.notifier, job.id());
  while (node.collector.deliveries(job.id()).under_way) {
    news.await(kHandlerPollInterval);
  }
  if (node.collector.deliveries(job.id()).error) {
    throw refuse("some of its outputs are not delivered yet; see 'gridmarket wait'");
  }
  RetryJob retry{std::make_shared<const Submission>(std::move(submission))};
  node.environment.records.each_task(job.id(),
                                     [&](const TaskChanged& task) { retry.tasks.push_back(task); });
  return retry;
}

Notice reopen_job(Node& node, JobView job) {
  RetryJob retry = prepare_retry(node, job);
  std::uint32_t again = 0;
  for (TaskChanged& task : retry.tasks) {
    if (task.state != TaskState::kDone) {
      again += task.count;
      node.collector.inbox().retire_logs(task);
    }
    task.execution = {};
  }
  const std::uint32_t reruns = or_blank(retry.submission->plan).reruns;
  tell_and_confirm(node, RoleKind::kBroker, std::move(retry), job.id(), [&] {
    job.refresh();
    return or_blank(job.stored().submission.plan).reruns > reruns;
  });
  const std::string name = task_name(job.id(), std::nullopt);
  if (const TaskChanged first = job.task(0);
      job.stored().ended && first.execution.reason.cause == Cause::kParentFailed) {
    return {fmt::format("job {} failed again: {}", name, to_string(first.execution.reason))};
  }
  return {job.command_spec().is_array() ? fmt::format("job {} runs {} of its {} items again", name,
                                                      again, job.stored().submission.count)
                                        : fmt::format("job {} runs again", name)};
}

/// Whether any of its tasks ended because a parent had failed.
bool failed_with_parent(const JobView& job) {
  bool found = false;
  job.each_task([&](const TaskChanged& task) {
    found = found || task.execution.reason.cause == Cause::kParentFailed;
  });
  return found;
}

void answer_retry(Node& node, const RetryRequest& request, Replies<Notice> reply) {
  // This also keeps two retries apart, so that neither goes by records that the other has changed.
  const std::unique_lock pause = node.collector.pause_pruning();
  const JobView job(node, request.id);
  const Submission& submission = job.stored().submission;
  if (job.command_spec().is_array() && job.item()) {
    throw InputError(
        fmt::format("name the whole array: 'gridmarket retry {}'", fmt::underlying(job.id())));
  }
  if (!job.stored().ended) {
    throw InputError(
        fmt::format("job {} has not ended; wait for it or cancel it first", request.id));
  }
  if (node.environment.records.tally(submission).done == submission.count) {
    reply({fmt::format("job {} has succeeded, so nothing runs again", request.id)});
    return;
  }
  reply(reopen_job(node, job));
  // A job is younger than its parents, so one pass in order finds all the descendants.
  std::set<JobId> reopened{job.id()};
  node.environment.records.each_job([&](const StoredJob& other) {
    const auto is_reopened = [&](JobId parent) { return reopened.contains(parent); };
    if (!other.ended || std::ranges::none_of(or_blank(other.submission.plan).after, is_reopened) ||
        !failed_with_parent({node, other})) {
      return;
    }
    try {
      reply(reopen_job(node, {node, other}));
      reopened.insert(other.submission.job);
    } catch (const InputError& error) {
      reply({error.what()});
    }
  });
}

}  // namespace

void open_retry_handler(ControlServer& server, Node& node) {
  server.serve<RetryRequest>(std::bind_front(answer_retry, std::ref(node)));
}

}  // namespace gridmarket::nodes
