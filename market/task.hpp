// What a user asks for, and the states and outcomes that a task goes through.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "market/matching/requirement.hpp"
#include "market/resources.hpp"
#include "market/values/bytes.hpp"
#include "market/values/ids.hpp"
#include "market/values/money.hpp"
#include "market/values/time.hpp"

namespace gridmarket {

/// A task with no estimate is not started on money that buys less than this.
inline constexpr Duration kShortestPurchase = 10ms;

/// The time between SIGTERM and SIGKILL for a task that is stopped.
constexpr Duration stop_grace(bool checkpoints) {
  return checkpoints ? 30s : 2s;
}

/// The order among one owner's jobs: higher goes first.
enum class Priority : std::int32_t {};

/// All that a resource needs to know to quote for a task.
struct Demand {
  int cores = 1;
  /// Seconds on cores of speed 1. kForever leaves it to the deadline or the seller's limit.
  Duration estimate = kForever;
  Time deadline = kNever;
  /// The most that the user will pay; 0 is no bid.
  Price bid;
  /// Input and output together.
  Bytes transfer;
  /// Whether an attempt that is stopped saves its work for the next.
  bool checkpoints = false;

  bool open_ended() const { return estimate == kForever; }
  /// From then on its deadline puts it ahead of other owners' tasks. Until then it takes its turn.
  Time urgent_from() const {
    constexpr int kEstimatesAhead = 10;
    return deadline == kNever
               ? kNever
               : deadline - std::max<Duration>(
                                open_ended()
                                    ? 0s
                                    : kEstimatesAhead *
                                          std::min<Duration>(estimate, kForever / kEstimatesAhead),
                                1h);
  }
  GRIDMARKET_RECORD(tag(1, cores), tag(2, estimate), tag(3, deadline), tag(4, bid),
                    tag(5, transfer), tag(6, checkpoints))
};

/// A set of the things that later versions have taught hosts to do for a task, a bit for each.
enum class Features : std::uint64_t {};

inline bool includes(Features offered, Features needed) {
  return (static_cast<std::uint64_t>(needed) & ~static_cast<std::uint64_t>(offered)) == 0;
}

/// The rest of a task's description, which most simulated tasks do without.
struct TaskSpec {
  Requirement requirement;
  /// Where the task may go; empty is anywhere.
  std::vector<Party> sellers;
  ReservationId reservation = kNoReservation;
  Bytes memory;
  Bytes input;
  Bytes output;
  /// The host's own description of the work, which roles carry without reading.
  std::string payload;
  /// The item's line, in an array over lines.
  std::string line;
  /// What a seller's host must understand of the payload.
  Features features{};
  /// In an offer, the number of the attempt whose checkpoint the task starts from, or 0.
  std::uint32_t resumes_from = 0;
  int gpus = 0;
  /// It makes outgoing connections, which a seller allows only to buyers that it lists.
  bool network = false;

  GRIDMARKET_RECORD(tag(1, requirement), tag(2, sellers), tag(3, reservation), tag(4, memory),
                    tag(5, input), tag(6, output), tag(7, payload), tag(8, line), tag(9, features),
                    tag(10, resumes_from), tag(11, gpus), tag(12, network))
};

inline const TaskSpec kBlankTaskSpec;

/// The specification that `spec` points to, or an empty one.
inline const TaskSpec& or_blank(const std::shared_ptr<const TaskSpec>& spec) {
  return spec ? *spec : kBlankTaskSpec;
}

inline Resources resources_wanted(const Demand& demand, const TaskSpec& spec) {
  return {demand.cores, spec.memory.count, spec.gpus};
}

/// How a buyer wants a job handled. It never leaves the buyer's party.
struct JobPlan {
  /// The most tasks that sellers may have at once, or 0 for no cap.
  std::uint32_t max_running = 0;
  /// No more tasks start once this many have failed. 0 is no cap.
  std::uint32_t max_failures = 0;
  /// Its parents: earlier jobs of the same buyer that must succeed first. Each has a plan itself.
  std::vector<JobId> after;
  /// Those among its parents whose outputs are its inputs.
  std::vector<JobId> inputs_from;
  /// How many times its user has had it run again.
  std::uint32_t reruns = 0;
  /// A number for each set of files that a seller keeps once it has run the job.
  std::vector<std::uint64_t> shared;

  // The rest is for the host.

  std::string name;
  /// The inputs stay if the job does not succeed, so that it can be run again.
  bool keep_inputs = false;
  /// The items' folders go straight into the folder for the outputs, with none for the job.
  bool flat_outputs = false;

  GRIDMARKET_RECORD(tag(1, max_running), tag(2, max_failures), tag(3, after), tag(4, inputs_from),
                    tag(5, reruns), tag(6, name), tag(7, keep_inputs), tag(8, flat_outputs),
                    tag(9, shared))
};

inline const JobPlan kBlankJobPlan;

inline const JobPlan& or_blank(const std::shared_ptr<const JobPlan>& plan) {
  return plan ? *plan : kBlankJobPlan;
}

/// A job: one task, or an array of like ones.
struct Submission {
  JobId job{};
  std::uint32_t count = 1;
  Time time;
  Demand demand;
  /// For all its tasks together.
  Money budget = Money::unlimited();
  /// How many lost attempts each task survives.
  std::uint32_t retries = 3;
  std::shared_ptr<const TaskSpec> spec;
  /// One for each item, in an array over lines.
  std::shared_ptr<const std::vector<std::string>> lines;
  Priority priority{};
  /// Null for most simulated jobs. No job can wait for one that has none.
  std::shared_ptr<const JobPlan> plan;

  GRIDMARKET_RECORD(tag(1, job), tag(2, count), tag(3, time), tag(4, demand), tag(5, budget),
                    tag(6, retries), tag(7, spec), tag(8, lines), tag(9, priority), tag(10, plan))
};

enum class TaskState : std::uint8_t {
  kReady,
  kScheduled,
  kStageIn,
  kSubmitted,
  kPending,
  kActive,
  kStageOut,
  kDone,
  kFailed,
  kAborted,
  /// How a user is shown a task that is ready, but whose job waits for another. It is never stored.
  kBlocked,
};

/// Every task ends in exactly one of these; until then it is kOpen.
enum class Outcome : std::uint8_t { kOpen, kOnTime, kLate, kUnplaced, kFailed, kCancelled };

/// The state in which a task with this outcome rests.
TaskState final_state(Outcome outcome);

/// "stage-in"
std::string_view to_string(TaskState state);
/// "on_time"
std::string_view to_string(Outcome outcome);

}  // namespace gridmarket
