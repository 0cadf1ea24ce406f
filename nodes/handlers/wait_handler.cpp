// Waits for a job to end and for its results to be delivered.
#include <fmt/format.h>

#include "nodes/handlers/handlers.hpp"
#include "nodes/handlers/wait_notice.hpp"

namespace gridmarket::nodes {
namespace {

/// Counting a long array takes a while, so it gets at most this share of the time.
constexpr int kIdlePerCount = 20;

bool has_ended(const JobView& job) {
  return job.item() ? job.task(*job.item()).outcome != Outcome::kOpen : job.stored().ended;
}

std::string reason_to_tell(const JobView& job) {
  if (job.item()) {
    return job.why_waiting(job.task(*job.item()));
  }
  const Cause cause = job.stored().waits.cause;
  const bool usual = cause == Cause::kNone || cause == Cause::kBusy || cause == Cause::kCancelled;
  return usual ? "" : job.why_waiting();
}

Conclusion conclusion_of(const JobView& job) {
  Conclusion conclusion;
  job.each_task([&](const TaskChanged& task) {
    conclusion.tally.add(task.state, task.count, task.cost);
    if (job.item()) {
      conclusion.input_read = task_output_of(task.execution).input_read;
    }
    // An item that failed says more than one that was dropped because of it.
    if (task.state != TaskState::kDone &&
        (!conclusion.failure ||
         (conclusion.failure->state == TaskState::kAborted && task.state == TaskState::kFailed))) {
      conclusion.failure = job.row_of(task);
    }
  });
  return conclusion;
}

void answer_wait(Node& node, const WaitRequest& request, Replies<WaitRequest::Reply> reply) {
  const NodeClock& clock = node.environment.clock;
  JobView job(node, request.id);
  JobNotifier::Subscription news(node.notifier, job.id(), job.item());
  node.collector.retry(job.id());
  WaitNotice waiting(clock);
  Time next_count = request.with_progress && !job.item() ? clock.now() : kNever;
  for (job.refresh(); !has_ended(job) || node.collector.deliveries(job.id(), job.item()).under_way;
       job.refresh()) {
    if (const auto notice = waiting.about(reason_to_tell(job))) {
      reply(*notice);
    }
    if (const Time start = clock.now(); start >= next_count) {
      reply(node.environment.records.tally(job.stored().submission));
      next_count =
          start + std::max(kHandlerPollInterval / 2, (clock.now() - start) * kIdlePerCount);
    }
    reply.flush();
    news.await(kHandlerPollInterval);
  }

  Conclusion conclusion = conclusion_of(job);
  conclusion.undelivered = node.collector.deliveries(job.id(), job.item()).error;
  if (job.command_spec().is_array()) {
    const auto folder = outputs_folder(job.stored().origin, job.id());
    const bool flat = or_blank(job.stored().submission.plan).flat_outputs;
    if (std::error_code absent;
        !job.command_spec().outputs.empty() && !is_empty(folder, absent) && !absent) {
      reply(Notice{fmt::format("the outputs {}are in {}",
                               flat ? "of the items that did not succeed " : "", folder.string())});
    }
  } else if (const auto aside = node.collector.inbox().set_aside_in(job.id())) {
    conclusion.set_aside = aside->string();
    reply(Notice{fmt::format(
        "the outputs are in {}, because {}", aside->string(),
        conclusion.failure
            ? "the job did not succeed"
            : "what is in their place has changed since submission, or is of another kind")});
  }
  reply(conclusion);
}

}  // namespace

void open_wait_handler(ControlServer& server, Node& node) {
  server.serve<WaitRequest>(std::bind_front(answer_wait, std::ref(node)));
}

}  // namespace gridmarket::nodes
