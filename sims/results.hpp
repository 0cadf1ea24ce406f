// What a simulation yields, before it is measured or written.
#pragma once

#include <vector>

#include "market/reason.hpp"
#include "market/task.hpp"
#include "protocols/reservation.hpp"

namespace gridmarket::sims {

struct TaskResult {
  Outcome outcome = Outcome::kOpen;
  std::uint32_t attempts = 0;
  /// kNobody if no attempt counted.
  Party resource = kNobody;
  /// At the resource; kNever if it never ran.
  Period period{kNever, kNever};
  Price price;
  Money cost;
  ReservationId reservation = kNoReservation;
  Reason reason;
};

/// A resource's price from this time on, with the load that it came from.
struct PricePoint {
  Time time;
  Party resource = kNobody;
  double load = 0;
  Price price;
};

struct Payment {
  Time time;
  Party from = kNobody;
  Party to = kNobody;
  Money amount;
  /// 0 for a payment that is for no task.
  JobId job{};
};

/// A line of the schedule log: a task enters a state, as its broker sees it.
struct ScheduleStep {
  Time time;
  /// Among the scenario's tasks.
  std::uint32_t place = 0;
  TaskState state = TaskState::kReady;
  Party resource = kNobody;
};

/// What faults did to a run.
struct FaultImpact {
  /// One for each party that each struck.
  std::uint64_t episodes = 0;
  std::uint64_t dropped_messages = 0;
  std::uint64_t lost_attempts = 0;
  /// Cores × time, of attempts whose results did not count.
  Duration wasted_work{};
};

/// A resource's accounts, without the warm-up.
struct SellerResult {
  /// What buyers paid it, less what it passed on to meta-brokers.
  Money revenue;
  /// Its `cost`, over the core-seconds that it ran.
  Money running_cost;
  /// The share of the time for which its price was at its `max_price`.
  double capped_share = 0;

  Money profit() const { return revenue - running_cost; }
};

struct Results {
  /// One for each of the scenario's tasks, in the same order.
  std::vector<TaskResult> tasks;
  /// In order of time, and empty unless the run was asked to keep them.
  std::vector<PricePoint> prices;
  std::vector<Payment> payments;
  /// One for each of the scenario's, in the same order.
  std::vector<Reservation> reservations;
  std::vector<ScheduleStep> steps;
  /// The last bid of each job whose broker has a `bidding` policy.
  IdMap<JobId, Price> bids;

  /// All that users paid.
  Money revenue;
  /// One for each of the scenario's resources, in the same order.
  std::vector<SellerResult> sellers;
  /// What meta-brokers were paid, without the warm-up.
  Money broker_revenue;
  /// Between parties, without keep-alives.
  std::uint64_t messages = 0;
  std::uint64_t keep_alives = 0;

  /// The offers made, and the sum of how old the broker's news of the seller was at each.
  std::uint64_t decisions = 0;
  Duration state_age{};

  FaultImpact fault_impact;
};

}  // namespace gridmarket::sims
