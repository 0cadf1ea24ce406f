// A broker's queues, and every step by which a task moves between them.
#pragma once

#include <map>

#include "actors/broker/dispatch.hpp"
#include "actors/broker/payables.hpp"

namespace gridmarket {

/// What a broker commits to when it offers a task.
struct Terms {
  Price ceiling;
  Money allowance;
  Money hold;
  /// Why it cannot offer, or kNone.
  Cause obstacle = Cause::kNone;
  /// The booking on whose cores the task is to run, and whether that counts as a reservation. It
  /// does not for an auction's winner, which starts at once.
  ReservationId booking = kNoReservation;
  bool reserved = false;
};

/// DIRSS-G's four queues. The unfinished tasks wait in their Job, and the dispatched are kept here.
/// The finished and the cannot-do are recorded and forgotten, so memory follows the open work.
class TaskTable {
 public:
  TaskTable(Party party, Payables& payables, std::uint32_t attempts_above)
      : party_(party), attempts_above_(attempts_above), payables_(payables) {}

  void recall(const Submitted& fact);
  void recall(const JobWaits& fact);
  void recall(const TaskChanged& fact);
  void recall(const JobEnded& fact);
  void recall(const SpareKept& fact);

  /// Null if the job is known already.
  Job* open(const Submission& submission, Context& context);
  /// Opens the job again, with the tasks that did not succeed waiting. Null if it is open.
  Job* reopen(const RetryJob& retry, Context& context);
  /// Null once the job has ended. Any step that ends a task may end its job.
  Job* find(JobId job) { return find_in(jobs_, job); }
  /// The job, if it has tasks to place.
  Job* find_waiting(JobId job) {
    Job* found = find(job);
    return found != nullptr && found->waiting() > 0 ? found : nullptr;
  }
  /// Why the job ended without success, if it had a plan and did so; otherwise null.
  const Reason* failure_of(JobId job) const;
  /// In rising order.
  std::vector<JobId> blocked_jobs() const;
  /// The jobs with a plan that have had a task end since they were last taken.
  std::vector<JobId>& advanced_jobs() { return advanced_; }
  bool any_jobs() const { return !jobs_.empty(); }
  /// The highest priority first, and then the oldest.
  std::vector<JobId> waiting_jobs() const;

  /// Null unless this is the task's current attempt, and that seller's.
  Dispatch* current(const Attempt& attempt, Party seller);
  /// In order of task.
  std::vector<TaskId> dispatched() const;
  std::vector<TaskId> dispatched(const Job& job) const;
  Dispatch* find(TaskId task) { return find_in(dispatched_, task); }
  bool any_dispatched() const { return !dispatched_.empty() || !spares_.empty(); }

  /// Records why the job's tasks wait, if the cause has changed.
  void explain(Job& job, Reason reason, Context& context);
  /// Ends all the job's waiting tasks. Unless they are cancelled, those with a spare attempt go
  /// back to it.
  void give_up(Job& job, Outcome outcome, const Reason& reason, Context& context);

  /// Ends one task if it waits, or else asks its seller to stop it.
  void cancel(Job& job, TaskId task, Context& context);

  /// Offers the job's next waiting task.
  TaskId offer(Job& job, const Listing& seller, const Terms& terms, Context& context);
  static void repeat_offer(const Dispatch& dispatch, Context& context);
  /// The seller has the task, at this price and in this state.
  void confirm(Dispatch& dispatch, Price price, TaskState state, Context& context);
  /// Says why the attempt makes no progress, if that is news.
  static void explain(Dispatch& dispatch, Reason reason, Context& context);
  void grow_hold(Dispatch& dispatch, Context& context);

  // Each of these closes the current attempt, and leaves `dispatch` dangling.
  void take_back(Dispatch& dispatch, Context& context);
  /// `excused` means that a result which comes after the deadline is not the seller's fault.
  void conclude(Dispatch& dispatch, const Execution& execution, bool excused, Context& context);

  // Spare attempts. These are in spare_attempts.cpp.

  /// Null unless this is a spare attempt, and that seller's.
  Dispatch* spare(const Attempt& attempt, Party seller);
  /// In order of task.
  std::vector<Dispatch*> spares() const;
  /// The sellers that have a silent spare attempt at one of the job's tasks.
  std::vector<Party> silent_sellers(const Job& job) const;
  /// Makes a silent attempt a spare, and lets its task be placed again at the cost of a retry.
  void replace(Dispatch& dispatch, Context& context);
  /// Makes an attempt that has not started a spare, asks its seller to stop it, and lets its task
  /// be placed again with no retry used.
  void withdraw(Dispatch& dispatch, Context& context);
  /// Makes a spare the current attempt, and any current one a spare. Returns false, and changes
  /// nothing, if less than `least` is left to pay for it.
  bool resume(Dispatch& spare, Money least, Context& context);
  /// Closes a spare without payment, and leaves it dangling.
  void drop_spare(Dispatch& spare, Context& context);

 private:
  std::unique_ptr<Dispatch> release(const Dispatch& dispatch);
  void close_lot(const Dispatch& dispatch, Period ran, Money cost, Context& context) const;
  void earmark(Job& job, Money allowance, int sign);
  void save_checkpoint(Dispatch& dispatch, const Execution& execution, Money cost,
                       Context& context);
  void restart(Job& job, const TaskHistory& task, const Execution& last, Context& context);
  void requeue(Job& job, const TaskHistory& task, const Execution& last, Context& context);
  void end_waiting(Job& job, TaskChanged&& task, Outcome outcome, Reason reason, Context& context);
  void end(Job& job, TaskChanged&& task, Outcome outcome, Context& context);

  std::vector<Dispatch*> spares_of(TaskId task) const;
  void keep_spare(std::unique_ptr<Dispatch> dispatch, Context& context);
  static void stop_spare(Dispatch& spare, Context& context);
  Dispatch* fall_back(TaskId task, bool even_if_silent, Context& context);

  Party party_;
  std::uint32_t attempts_above_;
  Payables& payables_;
  IdTable<JobId, std::unique_ptr<Job>, 16> jobs_;
  IdTable<TaskId, std::unique_ptr<Dispatch>, 16> dispatched_;
  std::map<Attempt, std::unique_ptr<Dispatch>> spares_;
  std::map<JobId, Reason> failures_;
  std::vector<JobId> advanced_;
};

}  // namespace gridmarket
