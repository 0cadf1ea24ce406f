#include "nodes/handlers/job_view.hpp"

#include <fmt/format.h>

#include <charconv>
#include <ranges>

#include "market/books/funds_shortage.hpp"
#include "market/input_error.hpp"

namespace gridmarket::nodes {
namespace {

template <class Number>
Number number_in_id(std::string_view digits, std::string_view id) {
  Number number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc{} || end != digits.end()) {
    throw InputError(fmt::format("'{}' is not a job's ID, such as 7, or 7.12 for an item", id));
  }
  return number;
}

StoredJob job_on_record(const Records& records, JobId id) {
  std::optional<StoredJob> job = records.job(id);
  if (!job) {
    throw InputError(fmt::format("there is no job {}; see 'gridmarket jobs'", fmt::underlying(id)));
  }
  return std::move(*job);
}

JobId job_in_id(std::string_view id) {
  return JobId{number_in_id<std::uint32_t>(id.substr(0, id.find('.')), id)};
}

bool ran_to_an_end(const TaskChanged& task) {
  const Execution& execution = task.execution;
  return task.outcome != Outcome::kOpen &&
         (execution.ending == Ending::kSucceeded || execution.ending == Ending::kFailed);
}

Money cost_so_far(const TaskChanged& task, Duration ran) {
  return countable(task.price, task.cores, ran)
             ? std::min(cost_of(task.price, task.cores, ran), task.allowance)
             : Money{};
}

TaskState state_of_array(const Tally& tally) {
  if (tally.placed > 0) {
    return TaskState::kActive;
  }
  if (tally.waiting > 0) {
    return TaskState::kReady;
  }
  if (tally.aborted > 0) {
    return TaskState::kAborted;
  }
  return tally.failed > 0 ? TaskState::kFailed : TaskState::kDone;
}

}  // namespace

std::string task_name(JobId job, std::optional<std::uint64_t> item) {
  return item ? fmt::format("{}.{}", fmt::underlying(job), *item)
              : std::to_string(fmt::underlying(job));
}

JobView::JobView(const Node& node, StoredJob job)
    : node_(node),
      environment_(node.environment),
      job_(std::move(job)),
      command_spec_(command_spec_in(job_.submission.spec)) {
  if (!command_spec_.is_array()) {
    item_ = 0;
  }
}

JobView::JobView(const Node& node, const std::string& id)
    : JobView(node, job_on_record(node.environment.records, job_in_id(id))) {
  if (const std::size_t dot = id.find('.'); dot != std::string::npos) {
    const auto number = number_in_id<std::uint64_t>(std::string_view(id).substr(dot + 1), id);
    item_ = command_spec_.item_numbered(number, job_.submission.count);
    if (!command_spec_.is_array() || !item_) {
      throw InputError(fmt::format("job {} has no item {}", id.substr(0, dot), number));
    }
  }
}

void JobView::refresh() {
  job_ = job_on_record(environment_.records, id());
}

TaskChanged JobView::task(std::uint32_t item) const {
  const auto stored = environment_.records.task({id(), item});
  TaskChanged task = stored ? stored->latest : TaskChanged{};
  task.attempt.task = {id(), item};
  task.count = 1;
  return task;
}

void JobView::each_task(const std::function<void(const TaskChanged&)>& visit) const {
  if (item_) {
    visit(task(*item_));
    return;
  }
  std::uint32_t next = 0;
  const auto visit_until = [&](std::uint32_t end, TaskChanged tasks) {
    for (; next < end; next += tasks.count) {
      tasks.attempt.task = {id(), next};
      tasks.count = std::min(end - next, command_spec_.numbers_from(next).count);
      visit(tasks);
    }
  };
  environment_.records.each_task(id(), [&](const TaskChanged& task) {
    visit_until(task.attempt.task.item, {});
    visit_until(task.attempt.task.item + task.count, task);
  });
  visit_until(job_.submission.count, {});
}

JobRow JobView::row_of(const TaskChanged& task) const {
  JobRow row{.job = id(),
             .count = task.count,
             .state = shown_state(task.state),
             .node = environment_.name_of(task.seller),
             .attempts = task.attempts,
             .cost = task.cost,
             .reservation = task.reservation,
             .name = or_blank(job_.submission.plan).name};
  if (command_spec_.is_array()) {
    row.item = command_spec_.number_of(task.attempt.task.item);
    row.last_item = command_spec_.number_of(task.attempt.task.item + task.count - 1);
  }
  if (task.outcome != Outcome::kOpen && task.execution.is_final()) {
    row.elapsed = task.execution.ran;
    row.used = task_output_of(task.execution).used;
  } else if (task.state == TaskState::kActive || task.state == TaskState::kStageOut) {
    row.elapsed = time_run(environment_.records.task(task.attempt.task).value_or(StoredTask{}));
    row.cost += cost_so_far(task, *row.elapsed);
  }
  if (ran_to_an_end(task)) {
    row.exit_code = task.execution.exit_code;
  }
  if (task.outcome == Outcome::kLate) {
    row.reason = "it came after its deadline, and is unpaid";
  } else if (task.outcome != Outcome::kOpen) {
    const Reason& reason = task.execution.reason;
    row.reason = task.outcome == Outcome::kUnplaced ? with_sellers(reason) : to_string(reason);
    if (task.saved.checkpoint != 0 && task.execution.ending != Ending::kSucceeded) {
      row.reason += "; its last checkpoint is in " + checkpoint_folder(job_.origin, id()).string();
    }
  } else if (task.state != TaskState::kReady &&
             (task.cancelled || job_.waits.cause == Cause::kCancelled)) {
    row.reason = "being cancelled";
  } else {
    row.reason = why_waiting(task);
  }
  return row;
}

JobRow JobView::summary() const {
  const Tally tally = environment_.records.tally(job_.submission);
  const bool stuck = tally.waiting > 0 && tally.placed == 0;
  Money cost = tally.cost;
  if (tally.placed > 0) {
    for (const StoredTask& task : environment_.records.running_tasks(id())) {
      cost += cost_so_far(task.latest, time_run(task));
    }
  }
  return {.job = id(),
          .item = command_spec_.number_of(0),
          .count = job_.submission.count,
          .state = shown_state(state_of_array(tally)),
          .cost = cost,
          .reason = to_string(tally) + (stuck ? ": " + why_waiting() : ""),
          .last_item = command_spec_.number_of(job_.submission.count - 1),
          .name = or_blank(job_.submission.plan).name};
}

std::vector<std::string> JobView::outputs_of(const TaskChanged& task) const {
  std::vector<std::string> paths;
  if (task_output_of(task.execution).files == 0) {
    return paths;
  }
  if (const auto delivery = node_.collector.inbox().delivery_of(task.attempt.task);
      delivery && delivery->attempt == task.attempt.number) {
    for (const DeliveredFile& file : delivery->files) {
      paths.push_back(delivery->place_of(file));
    }
  }
  return paths;
}

TaskState JobView::shown_state(TaskState state) const {
  return state == TaskState::kReady && blocks(job_.waits.cause) ? TaskState::kBlocked : state;
}

Duration JobView::time_run(const StoredTask& task) const {
  Time end = environment_.clock.now();
  for (const Step& step : std::views::reverse(task.history)) {
    if (step.state != TaskState::kStageOut) {
      return step.state == TaskState::kActive ? std::max(end - step.time, Duration{}) : Duration{};
    }
    end = step.time;
  }
  return {};
}

std::string JobView::awaited_parents() const {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> names;
  for (const JobId parent : or_blank(job_.submission.plan).after) {
    if (names.size() > kMostNamed) {
      names.back() = "and more";
      break;
    }
    if (const auto job = environment_.records.job(parent); job && !job->ended) {
      names.push_back(task_name(parent, std::nullopt));
    }
  }
  return names.empty() ? to_string(job_.waits)
                       : fmt::format("it waits for job{} {}", names.size() == 1 ? "" : "s",
                                     fmt::join(names, ", "));
}

std::vector<StepRow> JobView::history(std::uint32_t item) const {
  std::vector<StepRow> steps{{job_.submission.time, TaskState::kReady}};
  if (const auto stored = environment_.records.task({id(), item})) {
    for (const Step& step : stored->history) {
      steps.push_back(
          {step.time, step.state, environment_.name_of(step.seller), to_string(step.reason)});
    }
  }
  return steps;
}

std::string JobView::why_waiting() const {
  const Cause cause = job_.waits.cause;
  if (blocks(cause)) {
    return cause == Cause::kAwaitsParents ? awaited_parents() : to_string(job_.waits);
  }
  if (cause == Cause::kNone || cause == Cause::kBusy) {
    if (std::string unreachable = unreachable_sellers(); !unreachable.empty()) {
      return unreachable;
    }
  }
  if (const auto reservation = node_.reservation_cache.find(job_.submission.spec->reservation);
      reservation && reservation->notice.cause == Cause::kSellersDown) {
    return "its reservation's seller " + to_string(reservation->notice);
  }
  if (const std::uint32_t cap = or_blank(job_.submission.plan).max_running;
      cap != 0 && (cause == Cause::kNone || cause == Cause::kBusy)) {
    return fmt::format("at most {} of its items run at once, where there is room", cap);
  }
  if (job_.waits.cause != Cause::kNone) {
    return with_sellers(job_.waits);
  }
  const Rules& rules = environment_.settings.rules;
  const bool bids = job_.submission.demand.bid > Price{} && rules.auction != "none";
  const bool booked = job_.submission.spec->reservation != kNoReservation;
  return (bids || rules.binding == "batch") && !booked ? "its bid is in an auction"
                                                       : with_sellers({Cause::kBusy});
}

std::string JobView::why_waiting(const TaskChanged& task) const {
  const Reason& waits = task.execution.reason;
  if (waits.cause == Cause::kSilent) {
    return to_string(waits);
  }
  std::string reason = waits.cause == Cause::kBusy && waits.detail ? *waits.detail : "";
  if (task.state == TaskState::kStageOut) {
    return reason;
  }
  if (task.state == TaskState::kPending && job_.submission.spec->reservation != kNoReservation) {
    return "it waits for its reservation to start; see 'gridmarket reservations'";
  }
  if (task.state == TaskState::kPending) {
    return "in the queue at " + environment_.name_of(task.seller) +
           (reason.empty() ? "" : " (" + reason + ")");
  }
  return task.state == TaskState::kReady ? why_waiting() : "";
}

/// Names the members that are up and could run the job, but that this node has failed to dial.
std::string JobView::unreachable_sellers() const {
  const std::set<Party> unreachable = environment_.network.unreachable();
  if (unreachable.empty()) {
    return "";
  }
  const Submission& job = job_.submission;
  std::vector<std::string> names;
  bool any_other = false;
  for (const PeerChanged& peer : node_.peers.all()) {
    if (peer.state >= PeerState::kGone ||
        !peer.listing->obstacle(environment_.self, job.demand, *job.spec).empty()) {
      continue;
    }
    if (unreachable.contains(peer.listing->party)) {
      names.push_back(environment_.name_of(peer.listing->party));
    } else {
      any_other = true;
    }
  }
  return names.empty()
             ? ""
             : fmt::format(
                   "this node cannot reach {}, which could run it{}; see 'gridmarket doctor'",
                   fmt::join(names, ", "), any_other ? ", and no other has room" : "");
}

std::string JobView::with_sellers(const Reason& reason) const {
  const std::vector<Party>& sellers = job_.submission.spec->sellers;
  const bool about_sellers = reason.cause == Cause::kNoMatch || reason.cause == Cause::kBusy ||
                             reason.cause == Cause::kSellersDown;
  if (sellers.empty() || !about_sellers) {
    return to_string(reason);
  }
  std::vector<std::string> names(sellers.size());
  std::ranges::transform(sellers, names.begin(),
                         std::bind_front(&NodeEnvironment::name_of, &environment_));
  return fmt::format("{} (it may go only to {})", to_string(reason), fmt::join(names, ", "));
}

std::string to_string(const Tally& tally) {
  std::vector<std::string> parts;
  for (const auto& [count, word] : {std::pair{tally.done, "done"},
                                    {tally.failed, "failed"},
                                    {tally.aborted, "aborted"},
                                    {tally.placed, "placed"},
                                    {tally.waiting, "waiting"}}) {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", count, word));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace gridmarket::nodes
