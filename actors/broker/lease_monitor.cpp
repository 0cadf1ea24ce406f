#include "actors/broker/lease_monitor.hpp"

#include "market/values/units.hpp"

namespace gridmarket {
namespace {

/// An attempt's lease is at least its age divided by this, so that a long job survives a short
/// outage.
constexpr int kAgePerLease = 10;
/// A broker that is cut off places no task again for this many leases. After that, its party's own
/// cores may take them.
constexpr int kLeasesCutOff = 4;
constexpr int kChecksPerSpareQuery = 5;

}  // namespace

LeaseMonitor::Findings LeaseMonitor::check(Context& context) {
  const Time now = context.now();
  Findings findings;
  bool any_quiet = false;
  ++checks_;
  for (Dispatch* spare : broker_.task_table.spares()) {
    count_overdue(*spare, now);
    spare->silent |= now - spare->heard > lease_on(*spare);
    any_quiet |= spare->silent;
    if (checks_ % kChecksPerSpareQuery == 0 && (spare->silent || spare->stopping)) {
      query_status(*spare, true, context);
    }
  }
  for (const TaskId task : broker_.task_table.dispatched()) {
    Dispatch& dispatch = *broker_.task_table.find(task);
    any_quiet |= now - dispatch.heard > 2 * period_;
    check_current(dispatch, findings, context);
  }
  if (any_quiet && broker_.directory) {
    reachability.probe(*broker_.directory, period_, context);
  }
  return findings;
}

void LeaseMonitor::after_absence(Context& context) {
  if (broker_.task_table.any_dispatched()) {
    reachability.doubt(context.now());
    start_leases_afresh(context);
  }
}

LeaseMonitor::Findings LeaseMonitor::after_reconnection(Context& context) {
  Findings findings;
  TaskTable& table = broker_.task_table;
  for (Dispatch* spare : table.spares()) {
    // A seller that fell silent before we were cut off has had its lease.
    const bool excused = spare->heard + 2 * lease_on(*spare) >= reachability.cut_off_since();
    if (excused && !spare->stopping && table.find(spare->attempt.task) == nullptr &&
        table.resume(*spare, spare->allowance, context)) {
      findings.changed.insert(spare->job.id());
    }
  }
  start_leases_afresh(context);
  return findings;
}

void LeaseMonitor::start_leases_afresh(Context& context) {
  for (const TaskId task : broker_.task_table.dispatched()) {
    Dispatch& dispatch = *broker_.task_table.find(task);
    dispatch.heard = context.now();
    query_status(dispatch, false, context);
  }
  for (Dispatch* spare : broker_.task_table.spares()) {
    query_status(*spare, true, context);
  }
}

Duration LeaseMonitor::lease_on(const Dispatch& dispatch) const {
  return std::max(broker_.rules->leases(1), (dispatch.heard - dispatch.offered) / kAgePerLease);
}

bool LeaseMonitor::cut_off_from(const Dispatch& dispatch) const {
  return reachability.cut_off() && dispatch.seller != broker_.party && !abandoned_;
}

void LeaseMonitor::count_overdue(Dispatch& dispatch, Time now) const {
  if (now > dispatch.job.demand().deadline && dispatch.state != TaskState::kStageOut &&
      !cut_off_from(dispatch)) {
    dispatch.stopwatch.overdue += period_;
  }
}

void LeaseMonitor::check_current(Dispatch& dispatch, Findings& findings, Context& context) {
  const Duration silence = context.now() - dispatch.heard;
  count_overdue(dispatch, context.now());
  if (silence > lease_on(dispatch)) {
    on_expiry(dispatch, findings, context);
    return;
  }
  const Listing* seller = broker_.directory ? broker_.directory->find(dispatch.seller) : nullptr;
  if (overtime_.runs_out(dispatch, seller, period_)) {
    findings.given_up.push_back(
        {dispatch.attempt.task,
         {.ending = dispatch.state != TaskState::kPending ? Ending::kLost : Ending::kReturned,
          .reason = because(Cause::kMisconduct, "its seller kept it far past its time")}});
    return;
  }
  broker_.task_table.grow_hold(dispatch, context);
  if (silence > 2 * period_ && !cut_off_from(dispatch)) {
    broker_.miss_renewal(dispatch.seller, context.now());
  }
  if (silence > period_ * (dispatch.accepted() ? 2 : 0) || dispatch.cancelled()) {
    query_status(dispatch, false, context);
  }
}

void LeaseMonitor::on_expiry(Dispatch& dispatch, Findings& findings, Context& context) {
  const Time now = context.now();
  const Job& job = dispatch.job;
  const bool cut_off = cut_off_from(dispatch);
  const bool replaceable =
      dispatch.history.losses < job.submission().retries && !dispatch.irreplaceable &&
      !(cut_off &&
        now < later_by(reachability.cut_off_since(), broker_.rules->leases(kLeasesCutOff)));
  dispatch.silent = true;
  if (dispatch.cancelled() ||
      (!replaceable && !cut_off && now - dispatch.heard > longest_silence_)) {
    dispatch.count();
    findings.given_up.push_back(
        {dispatch.attempt.task, {.ending = Ending::kLost, .reason = {Cause::kLost}}});
  } else if (replaceable) {
    findings.changed.insert(job.id());
    broker_.learn(dispatch, {.ending = Ending::kLost}, now);
    broker_.task_table.replace(dispatch, context);
  } else {
    const std::string words =
        cut_off ? "this node cannot reach any other, so it waits: the network or the seller is down"
                : "its seller is silent, and it cannot be placed again, so it waits for up to " +
                      to_string(longest_silence_);
    TaskTable::explain(dispatch, because(Cause::kSilent, words), context);
    query_status(dispatch, false, context);
  }
}

void LeaseMonitor::query_status(const Dispatch& dispatch, bool is_spare, Context& context) {
  const Address seller = resource_of(dispatch.seller);
  if (dispatch.cancelled() || dispatch.stopping) {
    context.send(seller, Cancel{dispatch.attempt});
  } else if (dispatch.accepted() || is_spare) {
    context.send(seller, StatusQuery{dispatch.attempt});
  } else {
    TaskTable::repeat_offer(dispatch, context);
  }
}

}  // namespace gridmarket
