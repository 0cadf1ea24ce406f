#include "actors/broker/task_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace gridmarket {
namespace {

/// A task fails after this many attempts, or after this many checkpoints in a row that each
/// came within kShortRun. So one that asks to be restarted for ever still ends.
constexpr std::uint32_t kMostAttempts = 10'000;
constexpr std::uint32_t kMostShortRuns = 100;
constexpr Duration kShortRun = 10s;

/// A seller cannot have run a task for longer than it has had it, allowing for its clock. An offer
/// that seems to lie in the future was made before a restart set our clock back, and gives no
/// bound.
Duration longest_credible(Duration since_offer) {
  return since_offer < 0s ? kForever : since_offer + since_offer / 100 + 1s;
}

Offer offer_of(const Dispatch& dispatch) {
  return {dispatch.attempt,
          dispatch.job.demand(),
          dispatch.price,
          dispatch.allowance,
          dispatch.job.spec_of(dispatch.history),
          dispatch.booking};
}

/// Why a task that was handed back is not started again, or empty.
std::string too_many_restarts(const TaskHistory& task) {
  if (task.saved.short_runs >= kMostShortRuns) {
    return fmt::format("it asked to be restarted {} times in a row, each time within {:g} s",
                       kMostShortRuns, to_seconds(kShortRun));
  }
  return task.attempts >= kMostAttempts
             ? fmt::format("it has been restarted {} times, which is the limit", kMostAttempts)
             : "";
}

Reason no_retry_left(const Reason& loss) {
  return because(Cause::kLost, "lost with no retry left: " + to_string(loss));
}

Outcome outcome_of(Ending ending, bool in_time) {
  switch (ending) {
    case Ending::kSucceeded:
      return in_time ? Outcome::kOnTime : Outcome::kLate;
    case Ending::kCancelled:
      return Outcome::kCancelled;
    default:
      return Outcome::kFailed;
  }
}

}  // namespace

void TaskTable::recall(const Submitted& fact) {
  jobs_[fact.submission.job] = std::make_unique<Job>(fact.submission);
}

void TaskTable::recall(const JobWaits& fact) {
  if (Job* job = find(fact.job)) {
    job->waits = fact.reason;
  }
}

void TaskTable::recall(const TaskChanged& fact) {
  Job* job = find(fact.attempt.task.job);
  if (job == nullptr) {
    return;
  }
  job->take(fact);
  job->spend(fact.cost);
  if (fact.outcome != Outcome::kOpen) {
    job->close(fact);
  } else if (fact.state == TaskState::kReady) {
    job->put_back(TaskHistory::from_fact(fact));
  } else {
    const Dispatch& dispatch = *(dispatched_[fact.attempt.task] = Dispatch::from_fact(*job, fact));
    earmark(*job, dispatch.allowance, +1);
    payables_.recall_hold(dispatch.seller, dispatch.hold);
  }
}

void TaskTable::recall(const JobEnded& fact) {
  jobs_.take(fact.job);
  if (fact.failed()) {
    failures_[fact.job] = fact.failure;
  }
}

Job* TaskTable::open(const Submission& submission, Context& context) {
  std::unique_ptr<Job>& job = jobs_[submission.job];
  if (job) {
    return nullptr;
  }
  job = std::make_unique<Job>(submission);
  context.journal(Submitted{submission});
  return job.get();
}

Job* TaskTable::reopen(const RetryJob& retry, Context& context) {
  const JobId id = retry.submission->job;
  if (find(id) != nullptr) {
    return nullptr;
  }
  Submission submission = *retry.submission;
  auto plan = std::make_shared<JobPlan>(or_blank(submission.plan));
  ++plan->reruns;
  submission.plan = std::move(plan);
  failures_.erase(id);
  recall(Submitted{submission});
  context.journal(JobReopened{std::move(submission)});
  std::vector<TaskHistory> again;
  for (const TaskChanged& task : retry.tasks) {
    if (task.state == TaskState::kDone) {
      recall(task);
    } else if (task.count == 1) {
      // It starts afresh, but its attempts keep their numbers and their cost.
      TaskHistory& history = again.emplace_back(TaskHistory::from_fact(task));
      history = {.last = history.last, .attempts = history.attempts, .saved = {.cost = task.cost}};
      find(id)->take(task);
      find(id)->spend(task.cost);
      context.journal(history.to_fact());
    }
  }
  // The task that is put back last goes first.
  for (const TaskHistory& history : std::views::reverse(again)) {
    find(id)->put_back(history);
  }
  return find(id);
}

const Reason* TaskTable::failure_of(JobId job) const {
  const auto found = failures_.find(job);
  return found != failures_.end() ? &found->second : nullptr;
}

std::vector<JobId> TaskTable::blocked_jobs() const {
  std::vector<JobId> ids;
  for (const auto& [id, job] : jobs_.entries()) {
    if (job->blocked()) {
      ids.push_back(id);
    }
  }
  std::ranges::sort(ids);
  return ids;
}

std::vector<JobId> TaskTable::waiting_jobs() const {
  std::vector<const Job*> jobs;
  for (const auto& [id, job] : jobs_.entries()) {
    if (job->waiting() > 0) {
      jobs.push_back(job.get());
    }
  }
  std::ranges::sort(jobs, {}, &Job::rank);
  std::vector<JobId> ids(jobs.size());
  std::ranges::transform(jobs, ids.begin(), &Job::id);
  return ids;
}

Dispatch* TaskTable::current(const Attempt& attempt, Party seller) {
  Dispatch* dispatch = find(attempt.task);
  const bool matches =
      dispatch != nullptr && dispatch->attempt == attempt && dispatch->seller == seller;
  return matches ? dispatch : nullptr;
}

std::vector<TaskId> TaskTable::dispatched() const {
  std::vector<TaskId> tasks;
  tasks.reserve(dispatched_.size());
  for (const auto& entry : dispatched_.entries()) {
    tasks.push_back(entry.id);
  }
  std::ranges::sort(tasks);
  return tasks;
}

std::vector<TaskId> TaskTable::dispatched(const Job& job) const {
  std::vector<TaskId> tasks;
  for (TaskId task{job.id()}; task.item < job.submission().count && tasks.size() < job.dispatched();
       ++task.item) {
    if (dispatched_.find(task) != nullptr) {
      tasks.push_back(task);
    }
  }
  return tasks;
}

void TaskTable::explain(Job& job, Reason reason, Context& context) {
  // The gap before a booking shrinks, so that reason is always news.
  if ((job.waits.cause != reason.cause || reason.cause == Cause::kBooked) && !job.cancelled()) {
    job.waits = reason;
    context.journal(JobWaits{job.id(), std::move(reason)});
  }
}

void TaskTable::give_up(Job& job, Outcome outcome, const Reason& reason, Context& context) {
  // The job may end with its last task, so they are counted here.
  for (std::uint32_t left = job.unplaced(); left > 0;) {
    if (!job.has_returned()) {
      TaskChanged run = job.take_unsent();
      left -= run.count;
      end_waiting(job, std::move(run), outcome, reason, context);
      continue;
    }
    --left;
    const TaskHistory task = job.take();
    job.put_back(task);
    if (Dispatch* spare = job.cancelled() ? nullptr : fall_back(task.last.task, true, context)) {
      spare->irreplaceable = true;
    } else {
      const bool was_placed = outcome == Outcome::kUnplaced && task.attempts > 0;
      end_waiting(job, job.take().to_fact(), was_placed ? Outcome::kFailed : outcome, reason,
                  context);
    }
  }
}

void TaskTable::cancel(Job& job, TaskId task, Context& context) {
  if (Dispatch* dispatch = find(task)) {
    dispatch->history.cancelled = true;
    for (Dispatch* spare : spares_of(task)) {
      stop_spare(*spare, context);
    }
    context.journal(dispatch->to_fact());
    context.send(resource_of(dispatch->seller), Cancel{dispatch->attempt});
  } else if (const std::optional<TaskHistory> returned = job.take_returned(task)) {
    end_waiting(job, returned->to_fact(), Outcome::kCancelled, {Cause::kCancelled}, context);
  } else if (TaskChanged unsent{.attempt = {task}}; job.take(unsent)) {
    end_waiting(job, std::move(unsent), Outcome::kCancelled, {Cause::kCancelled}, context);
  }
}

TaskId TaskTable::offer(Job& job, const Listing& seller, const Terms& terms, Context& context) {
  const Demand demand = job.demand_on(seller);
  TaskHistory history = job.take();
  history.last.number = (history.last.number == 0 ? attempts_above_ : history.last.number) + 1;
  std::unique_ptr<Dispatch>& dispatch = dispatched_[history.last.task];
  dispatch =
      std::make_unique<Dispatch>(Dispatch{.job = job,
                                          .history = history,
                                          .attempt = history.last,
                                          .cores = demand.cores,
                                          .seller = seller.party,
                                          .price = terms.ceiling,
                                          .allowance = terms.allowance,
                                          .hold = terms.hold,
                                          .offered = context.now(),
                                          .heard = context.now(),
                                          .run_limit = seller.run_limit(demand, context.now()),
                                          .booking = terms.booking,
                                          .reserved = terms.reserved});
  if (context.journals()) {
    for (const TaskState state : {TaskState::kScheduled, TaskState::kSubmitted}) {
      dispatch->state = state;
      context.record(dispatch->to_fact());
    }
  }
  earmark(job, terms.allowance, +1);
  payables_.hold(seller.party, terms.hold, context);
  repeat_offer(*dispatch, context);
  return history.last.task;
}

void TaskTable::repeat_offer(const Dispatch& dispatch, Context& context) {
  context.send(resource_of(dispatch.seller), offer_of(dispatch));
}

void TaskTable::confirm(Dispatch& dispatch, Price price, TaskState state, Context& context) {
  dispatch.heard = context.now();
  dispatch.silent = false;
  if (!dispatch.accepted()) {
    dispatch.count();
    dispatch.price = std::min(dispatch.price, price);
    Job& job = dispatch.job;
    if (!job.demand().open_ended() && dispatch.run_limit != kForever) {
      // The price is now known, so the rest of what was set aside is free again.
      const Duration saving = job.demand().checkpoints ? stop_grace(true) : Duration{};
      const Money allowance = std::min(
          dispatch.allowance, cost_of(dispatch.price, dispatch.cores, dispatch.run_limit + saving));
      earmark(job, std::exchange(dispatch.allowance, allowance), -1);
      earmark(job, allowance, +1);
      const Money hold =
          std::min(allowance, cost_of(dispatch.price, dispatch.cores, dispatch.run_limit));
      payables_.hold(dispatch.seller, hold - std::exchange(dispatch.hold, hold), context);
    }
  } else if (state == dispatch.state && dispatch.waits.cause != Cause::kSilent) {
    return;
  }
  dispatch.state = state;
  if (context.journals()) {
    dispatch.waits = {};
    context.record(dispatch.to_fact());
  }
}

void TaskTable::explain(Dispatch& dispatch, Reason reason, Context& context) {
  if (to_string(reason) != to_string(dispatch.waits)) {
    dispatch.waits = std::move(reason);
    context.journal(dispatch.to_fact());
  }
}

void TaskTable::grow_hold(Dispatch& dispatch, Context& context) {
  if (dispatch.state == TaskState::kActive && dispatch.job.demand().open_ended()) {
    const Money grown = hold_for(dispatch.price, dispatch.cores, dispatch.run_limit, true,
                                 context.now() - dispatch.offered);
    const Money hold = std::min(grown, dispatch.allowance);
    payables_.hold(dispatch.seller, hold - std::exchange(dispatch.hold, hold), context);
  }
}

void TaskTable::take_back(Dispatch& dispatch, Context& context) {
  const std::unique_ptr<Dispatch> closed = release(dispatch);
  payables_.hold(dispatch.seller, Money{} - dispatch.hold, context);
  close_lot(dispatch, {kNever, kNever}, {}, context);
  dispatch.uncount();
  requeue(dispatch.job, dispatch.history, {}, context);
}

void TaskTable::conclude(Dispatch& dispatch, const Execution& execution, bool excused,
                         Context& context) {
  Job& job = dispatch.job;
  const std::unique_ptr<Dispatch> closed = release(dispatch);
  TaskChanged task = dispatch.to_fact();
  task.execution = execution;
  task.execution.ran = std::min(execution.ran, longest_credible(context.now() - task.offered));
  task.execution.checkpointed &= execution.ending == Ending::kReturned && job.demand().checkpoints;

  const Outcome outcome =
      outcome_of(execution.ending, excused || context.now() <= job.demand().deadline);
  const Money bill = bill_for(task.execution, task.price, task.cores);
  const Money cost = outcome == Outcome::kLate ? Money{} : std::min(bill, task.allowance);
  task.cost += cost;
  job.spend(cost);
  payables_.settle(task.seller, task.attempt, dispatch.hold, cost, context);
  close_lot(dispatch, execution.period, cost, context);

  if (execution.ending == Ending::kReturned && execution.ran > Duration{}) {
    context.record(HandedBack{task.attempt.task, task.seller, task.cores, task.execution.ran,
                              task.execution.checkpointed});
  }
  if (execution.is_final()) {
    end(job, std::move(task), outcome, context);
  } else if (task.execution.checkpointed) {
    save_checkpoint(dispatch, task.execution, cost, context);
  } else if (execution.ending == Ending::kReturned) {
    if (execution.ran == Duration{}) {
      dispatch.uncount();
    }
    restart(job, dispatch.history, task.execution, context);
  } else if (++dispatch.history.losses <= job.submission().retries || dispatch.cancelled() ||
             !spares_of(task.attempt.task).empty()) {
    requeue(job, dispatch.history, task.execution, context);
  } else {
    task.losses = dispatch.history.losses;
    task.execution.reason = no_retry_left(execution.reason);
    end(job, std::move(task), Outcome::kFailed, context);
  }
}

std::unique_ptr<Dispatch> TaskTable::release(const Dispatch& dispatch) {
  earmark(dispatch.job, dispatch.allowance, -1);
  return dispatched_.take(dispatch.attempt.task);
}

/// A reservation that an auction made ends with its attempt.
void TaskTable::close_lot(const Dispatch& dispatch, Period ran, Money cost,
                          Context& context) const {
  if (!dispatch.reserved || dispatch.job.spec().reservation != kNoReservation) {
    return;
  }
  const Time now = context.now();
  const bool used = ran.start != kNever;
  const Timeslot slot{used ? ran : Period{now, now}, dispatch.cores, true, dispatch.price};
  context.journal(lot_fact(dispatch.booking, dispatch.job.id(),
                           {.seller = dispatch.seller, .slot = slot, .cost = cost, .settled = true},
                           used ? ReservationState::kUsed : ReservationState::kReleased, now));
}

void TaskTable::earmark(Job& job, Money allowance, int sign) {
  if (allowance != Money::unlimited()) {
    const Money change{sign * allowance.thousandths};
    job.earmark(change);
    payables_.earmark(change);
  }
}

void TaskTable::save_checkpoint(Dispatch& dispatch, const Execution& execution, Money cost,
                                Context& context) {
  TaskHistory& task = dispatch.history;
  // An eviction is not the task's own doing.
  const bool short_run = execution.ran < kShortRun && execution.reason.cause != Cause::kEvicted;
  task.saved = {dispatch.attempt.number, short_run ? task.saved.short_runs + 1 : 0,
                task.saved.cost + cost};
  // Any spare began from an older checkpoint.
  for (Dispatch* spare : spares_of(task.last.task)) {
    stop_spare(*spare, context);
  }
  restart(dispatch.job, task, execution, context);
}

/// For a task that was handed back, which uses no retry.
void TaskTable::restart(Job& job, const TaskHistory& task, const Execution& last,
                        Context& context) {
  if (std::string excess = too_many_restarts(task); !excess.empty()) {
    end_waiting(job, task.to_fact(), Outcome::kFailed, because(Cause::kExitCode, std::move(excess)),
                context);
  } else {
    requeue(job, task, last, context);
  }
}

/// A task with a spare attempt goes back to that, if its seller is answering or if the task has no
/// retry left.
void TaskTable::requeue(Job& job, const TaskHistory& task, const Execution& last,
                        Context& context) {
  TaskChanged fact = task.to_fact();
  fact.execution = {.ran = last.ran, .reason = last.reason, .checkpointed = last.checkpointed};
  if (job.cancelled() || task.cancelled || job.halted()) {
    const Cause cause =
        job.cancelled() || task.cancelled ? Cause::kCancelled : Cause::kTooManyFailures;
    end_waiting(job, std::move(fact), Outcome::kCancelled, {cause}, context);
    return;
  }
  job.put_back(task);
  context.journal(fact);
  const bool no_retry = task.losses > job.submission().retries;
  if (!spares_.empty() && fall_back(task.last.task, no_retry, context) == nullptr && no_retry) {
    end_waiting(job, job.take().to_fact(), Outcome::kFailed, no_retry_left(last.reason), context);
  }
}

void TaskTable::end_waiting(Job& job, TaskChanged&& task, Outcome outcome, Reason reason,
                            Context& context) {
  task.execution.reason = std::move(reason);
  end(job, std::move(task), outcome, context);
}

void TaskTable::end(Job& job, TaskChanged&& task, Outcome outcome, Context& context) {
  if (!spares_.empty()) {
    for (Dispatch* spare : spares_of(task.attempt.task)) {
      drop_spare(*spare, context);
    }
  }
  task.outcome = outcome;
  task.state = final_state(outcome);
  job.close(task);
  if (job.submission().plan) {
    advanced_.push_back(job.id());
  }
  context.record(std::move(task));
  if (job.over()) {
    const JobEnded ended{job.id(), job.failure()};
    recall(ended);
    context.journal(JobEnded(ended));
    context.send(user_of(party_), Finished{ended.job});
  }
}

}  // namespace gridmarket
