// Lists jobs, and cancels them.
#include <fmt/format.h>

#include "nodes/handlers/handlers.hpp"
#include "nodes/handlers/job_view.hpp"

namespace gridmarket::nodes {
namespace {

void list_job(const JobView& job, const JobsRequest& request, Replies<JobRow> reply) {
  if (request.summary && !job.item()) {
    reply(job.summary());
    return;
  }
  job.each_task([&](const TaskChanged& task) {
    JobRow row = job.row_of(task);
    if (request.id && job.item()) {
      row.history = job.history(*job.item());
    }
    if (request.details) {
      row.command = job.command_spec().command;
      row.outputs = job.outputs_of(task);
    }
    reply(row);
  });
}

void answer_jobs(Node& node, const JobsRequest& request, Replies<JobRow> reply) {
  if (request.id) {
    list_job({node, *request.id}, request, reply);
    return;
  }
  node.environment.records.each_job(
      [&](const StoredJob& job) { list_job({node, job}, request, reply); });
}

void answer_cancel(Node& node, const CancelRequest& request, Replies<Notice> reply) {
  JobView job(node, request.id);
  if (job.command_spec().is_array() && job.item()) {
    const std::uint32_t item = *job.item();
    if (job.task(item).outcome != Outcome::kOpen) {
      reply({fmt::format("job {} had ended already", request.id)});
      return;
    }
    tell_and_confirm(
        node, RoleKind::kBroker, CancelTask{{job.id(), item}}, job.id(),
        [&] {
          const TaskChanged task = job.task(item);
          return task.outcome != Outcome::kOpen || task.cancelled;
        },
        item);
    return;
  }
  if (job.stored().ended) {
    reply({fmt::format("job {} had ended already", request.id)});
    return;
  }
  tell_and_confirm(node, RoleKind::kBroker, CancelJob{job.id()}, job.id(), [&] {
    job.refresh();
    return job.stored().ended || job.stored().waits.cause == Cause::kCancelled;
  });
}

}  // namespace

void open_job_handler(ControlServer& server, Node& node) {
  server.serve<JobsRequest>(std::bind_front(answer_jobs, std::ref(node)));
  server.serve<CancelRequest>(std::bind_front(answer_cancel, std::ref(node)));
}

}  // namespace gridmarket::nodes
