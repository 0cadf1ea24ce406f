#include "actors/broker/overtime.hpp"

namespace gridmarket {
namespace {

/// The longest that we wait while a task is in a seller's queue or its outputs are on their way.
constexpr Duration kLongestWaitOnSeller = 7 * 24h;
/// Bytes a second.
constexpr double kSlowestStaging = 10'000;

}  // namespace

bool Overtime::runs_out(Dispatch& dispatch, const Listing* seller, Duration passed) const {
  if (allowed_ == kForever) {
    return false;
  }
  const Job& job = dispatch.job;
  const TaskState state = dispatch.state;
  Stopwatch& watch = dispatch.stopwatch;
  if (dispatch.cancelled() && state != TaskState::kStageOut) {
    watch.stopping += passed;
  } else if (state == TaskState::kPending && dispatch.booking != kNoReservation) {
    return false;
  } else {
    (may_be_waiting(dispatch, seller) ? watch.waiting : watch.working) += passed;
  }
  // The run limit is not stored, so after a restart it is worked out again.
  const Duration limit = dispatch.run_limit == kForever && seller != nullptr
                             ? seller->run_limit(job.demand_on(*seller), dispatch.offered)
                             : dispatch.run_limit;
  const Duration staging =
      from_seconds(static_cast<double>(job.spec().input.count) / kSlowestStaging);
  return watch.stopping > allowed_ || watch.working > 2 * limit + staging + allowed_ ||
         watch.waiting > limit + kLongestWaitOnSeller;
}

bool Overtime::may_be_waiting(const Dispatch& dispatch, const Listing* seller) const {
  const TaskState state = dispatch.state;
  // The size of its parents' outputs is not in its specification, so their transfer has no bound.
  const bool gets_outputs =
      state == TaskState::kStageIn && !dispatch.job.plan().inputs_from.empty();
  // A seller that is not punctual has a cluster's queue behind its own.
  return state == TaskState::kStageOut || gets_outputs ||
         (state == TaskState::kPending && sellers_queue_) || seller == nullptr || !seller->punctual;
}

}  // namespace gridmarket
