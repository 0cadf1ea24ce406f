// The broker: has its binding place each task, then sees the contract through to its payment.
#include "actors/broker/binding/routing.hpp"
#include "actors/broker/dependencies.hpp"
#include "actors/broker/lease_monitor.hpp"
#include "actors/broker/subscription.hpp"
#include "actors/information/partners.hpp"
#include "actors/periodic_timer.hpp"

namespace gridmarket {
namespace {

/// A seller's words about its queue are cut to this length.
constexpr std::size_t kLongestWords = 500;

class Broker final : public Role {
 public:
  Broker(const RoleConfig& config, Funds means, const Catalogue& catalogue)
      : periodic_timer_(Alarm::kLeases, config.rules->leases(kLeasesPerCheck)),
        broker_(config, means, catalogue),
        task_table_(broker_.task_table),
        dependencies_(task_table_),
        routing_(broker_, catalogue),
        subscription_(config),
        partners_(config),
        leases_(broker_, means, routing_.usual().sellers_queue()) {}

  void restore(const Fact& fact) override {
    replay(task_table_, fact);
    replay(broker_.payables, fact);
    routing_.restore(fact);
  }

  void start(Context& context) override {
    broker_.payables.start();
    subscription_.ask(context);
    subscription_.keep(context);
    // Statements go out before any bill can come, in case a seller holds a higher total than we
    // remember.
    broker_.payables.send_statements(context);
    routing_.start(context);
    dependencies_.start(context);
    follow_plans(context);
    leases_.after_absence(context);
    periodic_timer_.keep(context);
  }

  void receive(const Message& message, Address from, Context& context) override {
    if (from.party != broker_.party && leases_.reachability.hear(context.now())) {
      act_on(leases_.after_reconnection(context), context);
    }
    // Most messages are quotes.
    if (std::holds_alternative<Quote>(message)) {
      routing_.usual().receive(message, from, context);
    } else if (!deliver(*this, message, from, context)) {
      routing_.receive(message, from, context);
    }
    if (!task_table_.advanced_jobs().empty()) {
      follow_plans(context);
    }
    if (periodic_timer_.at_rest() &&
        (task_table_.any_dispatched() || broker_.payables.owes_statements())) {
      periodic_timer_.keep(context);
    }
  }

  void on(const Publish& publish, Address /*server*/, Context& context) {
    if (std::exchange(broker_.directory, publish.directory) != publish.directory) {
      place_all(context);
    }
  }

  void on(const Submit& submit, Address /*user*/, Context& context) {
    subscription_.keep(context);
    admit(task_table_.open(submit.submission, context), context);
  }

  void on(const RetryJob& retry, Address /*owner*/, Context& context) {
    subscription_.keep(context);
    admit(task_table_.reopen(retry, context), context);
  }

  void on(const InputsGathered& gathered, Address /*host*/, Context& context) {
    dependencies_.after_gathering(gathered, context);
    place(gathered.job, context);
  }

  void on(const CancelTask& cancel, Address /*owner*/, Context& context) {
    if (Job* job = task_table_.find(cancel.task.job)) {
      task_table_.cancel(*job, cancel.task, context);
      place_again(cancel.task.job, context);
    }
  }

  void on(const CancelJob& cancel, Address /*owner*/, Context& context) {
    Job* job = task_table_.find(cancel.job);
    if (job == nullptr) {
      return;
    }
    const std::vector<TaskId> out = task_table_.dispatched(*job);
    task_table_.explain(*job, {Cause::kCancelled}, context);
    task_table_.give_up(*job, Outcome::kCancelled, {Cause::kCancelled}, context);
    routing_.drop(cancel.job, context);
    for (const TaskId id : out) {
      const Dispatch& dispatch = *task_table_.find(id);
      context.send(resource_of(dispatch.seller), Cancel{dispatch.attempt});
    }
  }

  void on(const Abandon& /*abandon*/, Address /*host*/, Context& context) {
    abandoned_ = true;
    leases_.abandon();
    for (const JobId id : task_table_.waiting_jobs()) {
      Job& job = *task_table_.find(id);
      const Reason reason =
          job.waits.cause == Cause::kNone ? Reason{Cause::kSellersDown} : job.waits;
      task_table_.give_up(job, Outcome::kUnplaced, reason, context);
      routing_.drop(id, context);
    }
  }

  void on(const Accept& accept, Address seller, Context& context) {
    const Lease lease{accept.attempt, accept.started ? TaskState::kActive : TaskState::kPending,
                      accept.price};
    if (Dispatch* dispatch = task_table_.current(accept.attempt, seller.party)) {
      confirm(*dispatch, lease, context);
    } else {
      on(Renew{{lease}}, seller, context);
    }
  }

  void on(const Started& started, Address seller, Context& context) {
    // Without the Accept the price is unknown, and the next renewal brings both.
    Dispatch* dispatch = task_table_.current(started.attempt, seller.party);
    if (dispatch != nullptr && dispatch->state == TaskState::kPending) {
      task_table_.confirm(*dispatch, dispatch->price, TaskState::kActive, context);
    }
  }

  void on(const Refuse& refuse, Address seller, Context& context) {
    const JobId job = refuse.attempt.task.job;
    if (Dispatch* spare = task_table_.spare(refuse.attempt, seller.party)) {
      if (!spare->accepted()) {
        task_table_.drop_spare(*spare, context);
        place_again(job, context);
      }
      return;
    }
    Dispatch* dispatch = task_table_.current(refuse.attempt, seller.party);
    if (dispatch != nullptr && !dispatch->accepted()) {
      task_table_.take_back(*dispatch, context);
      if (abandoned_) {
        on(Abandon{}, {}, context);
      } else if (broker_.directory) {
        routing_.refused(job, seller.party, refuse.cause, context);
      }
    }
  }

  void on(const Result& result, Address seller, Context& context) {
    Dispatch* dispatch = task_table_.current(result.attempt, seller.party);
    if (dispatch == nullptr || dispatch->stopping) {
      take_spare_result(result, seller.party, context);
    } else {
      take_result(*dispatch, result, context);
    }
  }

  /// A stalled transfer is left to go on: if its seller has gone, the lease runs out.
  void on(const TransferReport& report, Address /*host*/, Context& context) {
    const auto& [state, words, silence] = report.status;
    Dispatch* dispatch = task_table_.find(report.contract.attempt.task);
    if (dispatch == nullptr || dispatch->attempt != report.contract.attempt ||
        !dispatch->fetching) {
      return;
    }
    // An attempt that is handed back without a checkpoint brings only its logs.
    const bool only_logs = !dispatch->fetching->is_final() && !dispatch->fetching->checkpointed;
    if (state == TransferState::kStalled && !only_logs) {
      return;
    }
    const std::unique_ptr<Execution> execution = std::move(dispatch->fetching);
    if (state == TransferState::kComplete || only_logs) {
      conclude(*dispatch, *execution, context);
    } else if (state == TransferState::kDiskError && dispatch->cancelled()) {
      // The user no longer wants the files, and the seller is paid as it would have been.
      execution->output = nullptr;
      execution->ending = Ending::kCancelled;
      execution->reason = {Cause::kCancelled};
      conclude(*dispatch, *execution, context);
    } else if (state == TransferState::kDiskError) {
      // The seller's next renewal says that the task has ended, so we ask for the result then, and
      // fetch its files again.
      TaskTable::explain(*dispatch, because(Cause::kBusy, "cannot store its outputs: " + words),
                         context);
    } else {
      const Reason reason = state == TransferState::kInvalid
                                ? because(Cause::kMisconduct, "its outputs are refused: " + words)
                                : because(Cause::kLost, "cannot fetch its outputs: " + words);
      conclude(*dispatch, {.ending = Ending::kLost, .reason = reason}, context);
    }
  }

  void on(const Renew& renew, Address seller, Context& context) {
    LeaseMonitor::Findings findings;
    for (const Lease& lease : renew.leases) {
      Dispatch* spare = task_table_.spare(lease.attempt, seller.party);
      if (spare != nullptr && hear_of_spare(*spare, context)) {
        findings.changed.insert(lease.attempt.task.job);
      }
      Dispatch* current = task_table_.current(lease.attempt, seller.party);
      if (current != nullptr) {
        confirm(*current, lease, context);
      } else if (spare == nullptr) {
        // The seller of any other attempt is told to stop, and is not paid.
        broker_.payables.settle(seller.party, lease.attempt, {}, {}, context);
        continue;
      }
      if (lease.state == TaskState::kDone && (current == nullptr || !current->fetching)) {
        context.send(seller, StatusQuery{lease.attempt});
      }
    }
    act_on(findings, context);
  }

  void on(const Receipt& receipt, Address seller, Context& context) {
    if (broker_.payables.acknowledge(receipt, seller.party, context)) {
      place_all(context);
    }
  }

  void on(const SetLimit& limit, Address /*owner*/, Context& context) {
    broker_.payables.set_limit(limit.peer, limit.limit, context);
    broker_.payables.send_statements(context);
    place_all(context);
  }

  void on(const PeerReconnected& reconnected, Address /*host*/, Context& /*context*/) {
    broker_.payables.restate(reconnected.peer);
  }

  void on(const Remit& remit, Address /*resource*/, Context& context) {
    broker_.payables.pay(remit.payee, remit.amount, {}, context);
  }

  void on(const Timer& timer, Address host, Context& context) {
    if (timer.alarm == Alarm::kKeepAlive) {
      const bool has_reservations = std::exchange(has_reservations_, false);
      subscription_.beat(has_reservations || task_table_.any_jobs(), broker_.directory, context);
      return;
    }
    if (timer.alarm == Alarm::kUnsettled) {
      // An open reservation needs a current directory too, to show whether its seller is lost.
      has_reservations_ = true;
      subscription_.keep(context);
    }
    if (timer.alarm != Alarm::kLeases) {
      routing_.receive(timer, host, context);
      return;
    }
    if (periodic_timer_.beat(context.now()) > periodic_timer_.period()) {
      leases_.after_absence(context);
    }
    if (!broker_.directory) {
      subscription_.ask(context);
      periodic_timer_.keep(context);
    }
    act_on(leases_.check(context), context);
    broker_.payables.send_statements(context);
  }

 private:
  /// `job` is null if it was open already.
  void admit(Job* job, Context& context) {
    if (job != nullptr) {
      const JobId id = job->id();
      dependencies_.admit(*job, context);
      place(id, context);
    }
  }

  void place(JobId job, Context& context) {
    if (broker_.directory && task_table_.find_waiting(job) != nullptr) {
      routing_.place(job, context);
    }
  }

  /// A task's end may make room under its job's cap, halt the job, or decide what waits for it.
  [[gnu::noinline]] void follow_plans(Context& context) {
    std::vector<JobId>& advanced = task_table_.advanced_jobs();
    while (!advanced.empty()) {
      const JobId id = advanced.back();
      advanced.pop_back();
      if (Job* job = task_table_.find(id); job == nullptr) {
        for (const JobId child : dependencies_.after_end(id, context)) {
          place(child, context);
        }
      } else if (job->halted()) {
        task_table_.give_up(*job, Outcome::kCancelled, {Cause::kTooManyFailures}, context);
        routing_.drop(id, context);
      } else if (job->plan().max_running != 0) {
        place_again(id, context);
      }
    }
  }

  void place_all(Context& context) {
    if (broker_.directory) {
      for (const JobId job : task_table_.waiting_jobs()) {
        routing_.place(job, context);
      }
    }
  }

  /// For a job that has more or fewer waiting tasks than its binding knows of.
  void place_again(JobId job, Context& context) {
    if (task_table_.find_waiting(job) == nullptr) {
      routing_.drop(job, context);
    } else if (broker_.directory) {
      routing_.lost(job, context);
    }
  }

  void act_on(const LeaseMonitor::Findings& findings, Context& context) {
    for (const auto& [task, execution] : findings.given_up) {
      conclude(*task_table_.find(task), execution, context);
    }
    for (const JobId job : findings.changed) {
      place_again(job, context);
    }
  }

  /// Takes the seller's word that it has the current attempt, in this state.
  void confirm(Dispatch& dispatch, const Lease& lease, Context& context) {
    const bool news = !dispatch.accepted();
    const bool waits = lease.state == TaskState::kPending || lease.state == TaskState::kStageIn;
    const TaskState heard = waits ? lease.state : TaskState::kActive;
    // A message that comes late must not take back a start.
    task_table_.confirm(dispatch, lease.price, dispatch.started() ? dispatch.state : heard,
                        context);
    if (lease.reason.detail && dispatch.state == TaskState::kPending) {
      TaskTable::explain(
          dispatch, because(Cause::kBusy, lease.reason.detail->substr(0, kLongestWords)), context);
    }
    if (news && broker_.directory) {
      partners_.trade_with(dispatch.seller, context);
      routing_.accepted(dispatch, context);
    }
  }

  /// Its seller still has the spare. It simply goes on as the current attempt, unless a second one
  /// has started. Returns whether that changes where the job's tasks wait or may go.
  bool hear_of_spare(Dispatch& spare, Context& context) {
    const bool was_silent = std::exchange(spare.silent, false);
    spare.heard = context.now();
    if (was_silent) {
      broker_.forgive(spare.seller);
    }
    const Dispatch* current = task_table_.find(spare.attempt.task);
    const bool wanted = !spare.stopping && !spare.job.cancelled() &&
                        (current == nullptr || !current->started() || current->silent);
    return (wanted && task_table_.resume(spare, spare.allowance, context)) || was_silent;
  }

  void take_result(Dispatch& dispatch, const Result& result, Context& context) {
    if (!dispatch.accepted() || dispatch.silent) {
      confirm(dispatch, {result.attempt, TaskState::kActive, result.price}, context);
    }
    if (dispatch.fetching) {
      return;
    }
    const Execution& execution = result.execution;
    if (execution.output || execution.checkpointed) {
      TaskChanged task = dispatch.to_fact();
      task.execution = execution;
      if (context.fetch_result(task)) {
        dispatch.fetching = std::make_unique<Execution>(execution);
        task_table_.confirm(dispatch, result.price, TaskState::kStageOut, context);
        return;
      }
    }
    conclude(dispatch, execution, context);
  }

  /// The first result to arrive counts, whichever attempt it is from.
  [[gnu::noinline]] void take_spare_result(const Result& result, Party seller, Context& context) {
    const auto& [attempt, price, execution] = result;
    Dispatch* current = task_table_.find(attempt.task);
    Dispatch* spare = task_table_.spare(attempt, seller);
    const bool ran_to_end = execution.ending <= Ending::kFailed;
    if (spare == nullptr) {
      // A stopping attempt is the current one only because it had run to its end.
      if (ran_to_end && task_table_.current(attempt, seller) != nullptr) {
        take_result(*current, result, context);
      } else if (task_table_.current(attempt, seller) != nullptr) {
        conclude(*current, {.ending = Ending::kReturned}, context);
      } else {
        broker_.payables.settle(seller, attempt, {}, {}, context);
      }
      return;
    }
    if (ran_to_end && current != nullptr && current->fetching &&
        current->fetching->ending <= Ending::kFailed) {
      // Another result came first. This one is asked for again if that one's files do not come.
      return;
    }
    // An attempt that is handed back gives its retry back, and may bring a checkpoint.
    const bool handed_back = execution.ending == Ending::kReturned && !spare->stopping &&
                             (current == nullptr || !current->started());
    spare->silent = false;
    spare->heard = context.now();
    const Price agreed = std::min(price, spare->price);
    const Money bill = countable(agreed, spare->cores, execution.ran)
                           ? bill_for(execution, agreed, spare->cores)
                           : Money::unlimited();
    if ((ran_to_end || handed_back) &&
        task_table_.resume(*spare, std::min(bill, spare->allowance), context)) {
      broker_.forgive(seller);
      take_result(*spare, result, context);
    } else {
      const Departure departure{attempt.task.job, spare->reservation(), spare->started()};
      task_table_.drop_spare(*spare, context);
      if (broker_.directory) {
        routing_.ended(departure, context);
      }
    }
    place_again(attempt.task.job, context);
  }

  void conclude(Dispatch& dispatch, const Execution& execution, Context& context) {
    const JobId id = dispatch.job.id();
    broker_.learn(dispatch, execution, context.now());
    const Departure departure{id, dispatch.reservation(), execution.period.start != kNever};
    task_table_.conclude(dispatch, execution, leases_.was_in_time(dispatch, execution), context);
    if (!broker_.directory) {
      return;
    }
    routing_.ended(departure, context);
    if (!execution.is_final()) {
      routing_.lost(id, context);
    } else if (const Job* job = task_table_.find_waiting(id);
               job != nullptr && for_want_of_money(job->waits.cause)) {
      routing_.place(id, context);
    }
  }

  PeriodicTimer periodic_timer_;
  BrokerState broker_;
  TaskTable& task_table_;
  Dependencies dependencies_;
  Routing routing_;
  Subscription subscription_;
  Partners partners_;
  LeaseMonitor leases_;
  bool has_reservations_ = false;
  /// True after Abandon. A task whose offer is refused after that ends at once.
  bool abandoned_ = false;
};

}  // namespace

std::unique_ptr<Role> make_broker(const RoleConfig& config, Funds means,
                                  const Catalogue& catalogue) {
  return std::make_unique<Broker>(config, means, catalogue);
}

}  // namespace gridmarket
