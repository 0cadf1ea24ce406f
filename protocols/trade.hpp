// The messages between a broker and a resource, from the first inquiry to the last payment.
#pragma once

#include <vector>

#include "market/reason.hpp"
#include "market/task.hpp"
#include "market/values/power.hpp"

namespace gridmarket {

// Binding on arrival: the broker asks first.

struct Inquiry {
  JobId job{};
  /// Tells this round of quotes from earlier ones.
  std::uint32_t round = 0;
  Demand demand;
  GRIDMARKET_KIND(1, tag(1, job), tag(2, round), tag(3, demand))
};

struct Quote {
  JobId job{};
  std::uint32_t round = 0;
  Price price;
  double load = 0;
  /// When the result would reach the broker.
  Time finish;
  /// Why an offer would be refused now, or kNone.
  Cause refusal = Cause::kNone;
  PowerReading power;
  /// See Backlog::work.
  Duration backlog{};
  GRIDMARKET_KIND(2, tag(1, job), tag(2, round), tag(3, price), tag(4, load), tag(5, finish),
                  tag(6, refusal), tag(7, power), tag(8, backlog))
};

// Late binding: the resource calls once it has room.

/// Replaces any earlier advert for the job.
struct Advert {
  JobId job{};
  std::uint32_t count = 1;
  Time submitted;
  Demand demand;
  Priority priority{};
  /// The resource must keep no cores idle for it, because it may have its claim at another.
  bool yields = false;
  /// For how many of the tasks the resource should now evict others' work, as its Defer offered.
  std::uint32_t evictions = 0;
  /// The most that the job can pay here, if it says. That caps its bid, and it is not called above
  /// it.
  Price ceiling = Price::unlimited();
  GRIDMARKET_KIND(3, tag(1, job), tag(2, count), tag(3, submitted), tag(4, demand),
                  tag(5, priority), tag(6, yields), tag(7, evictions), tag(8, ceiling))
};

/// The resource cannot call for the job yet, and says what would help. It is not repeated until
/// the next advert.
struct Defer {
  JobId job{};
  /// When a wide task could start there if it had the claim, or kNever if it needs none.
  Time start = kNever;
  /// For how many of the tasks it could make room by evicting others.
  std::uint32_t evictable = 0;
  /// If only a booking is in the way, how long a task could run before it. Otherwise kForever.
  Duration gap = kForever;
  /// The posted price if the job's bid or ceiling is below it, and otherwise 0.
  Price ask;
  GRIDMARKET_KIND(43, tag(1, job), tag(2, start), tag(3, evictable), tag(4, gap), tag(5, ask))
};

/// The resource holds room for `count` of the job's tasks, until they are offered or withdrawn.
struct Call {
  JobId job{};
  std::uint32_t count = 1;
  Price price;
  PowerReading power;
  GRIDMARKET_KIND(4, tag(1, job), tag(2, count), tag(3, price), tag(4, power))
};

struct Withdraw {
  JobId job{};
  /// If the buyer cannot pay the price of a call, how many calls for the job it has now turned
  /// down.
  std::uint32_t declines = 0;
  GRIDMARKET_KIND(5, tag(1, job), tag(2, declines))
};

// The contract.

struct Offer {
  Attempt attempt;
  Demand demand;
  Price ceiling;
  /// The task is stopped when its cost reaches this.
  Money allowance = Money::unlimited();
  std::shared_ptr<const TaskSpec> spec;
  /// The reservation or the auction's lot on whose cores it is to run.
  ReservationId booking = kNoReservation;
  GRIDMARKET_KIND(6, tag(1, attempt), tag(2, demand), tag(3, ceiling), tag(4, allowance),
                  tag(5, spec), tag(6, booking))
};

struct Accept {
  Attempt attempt;
  Price price;
  bool started = false;
  GRIDMARKET_KIND(7, tag(1, attempt), tag(2, price), tag(3, started))
};

struct Refuse {
  Attempt attempt;
  Cause cause = Cause::kNone;
  GRIDMARKET_KIND(8, tag(1, attempt), tag(2, cause))
};

/// A task that was queued when it was accepted now runs.
struct Started {
  Attempt attempt;
  GRIDMARKET_KIND(9, tag(1, attempt))
};

/// Stop the task, and bill the time that it ran.
struct Cancel {
  Attempt attempt;
  GRIDMARKET_KIND(10, tag(1, attempt))
};

enum class Ending : std::uint8_t {
  kSucceeded,
  /// By its own fault: paid, and not tried again.
  kFailed,
  kCancelled,
  /// By the seller's fault: unpaid, and tried again.
  kLost,
  /// Handed back, which costs it no retry: it had not started, was evicted, or saved a checkpoint.
  kReturned,
};

/// How an attempt's work went, as its host saw it.
struct Execution {
  Ending ending = Ending::kLost;
  int exit_code = 0;
  /// From the start of the command to its end, without staging.
  Period period{kNever, kNever};
  /// The time to bill, which leaves out what sharing cores added.
  Duration ran{};
  Reason reason;
  /// The host's own description of the output, which roles carry without reading.
  std::shared_ptr<const std::string> output;
  /// The seller's word that the work ended soon enough for its result to meet the deadline. A buyer
  /// that was asleep or cut off cannot tell this from when the result came.
  bool in_time = false;
  /// The output has a checkpoint, from which the next attempt can start.
  bool checkpointed = false;

  /// Whether the task is over with this, and is not tried again.
  bool is_final() const { return ending < Ending::kLost; }
  GRIDMARKET_RECORD(tag(1, ending), tag(2, exit_code), tag(3, period), tag(4, ran), tag(5, reason),
                    tag(6, output), tag(7, in_time), tag(8, checkpointed))
};

/// The result and the bill in one: both sides compute the amount from these terms.
struct Result {
  Attempt attempt;
  Price price;
  Execution execution;
  GRIDMARKET_KIND(11, tag(1, attempt), tag(2, price), tag(3, execution))
};

/// What an attempt costs, on both sides' books.
inline Money bill_for(const Execution& execution, Price price, int cores) {
  const bool paid = execution.is_final() || execution.checkpointed;
  return paid ? cost_of(price, cores, execution.ran) : Money{};
}

/// Closes the contract, whether or not it still runs. If `total` has not risen by the bill, the
/// bill is void.
struct Settle {
  Attempt attempt;
  /// All that the buyer has ever paid this seller.
  Money total;
  GRIDMARKET_KIND(12, tag(1, attempt), tag(2, total))
};

// Leases and books, which heal what a lost message leaves.

struct Lease {
  Attempt attempt;
  /// One of kPending, kStageIn, kActive and kDone.
  TaskState state = TaskState::kPending;
  Price price;
  /// Why the seller's host keeps the task in a queue, if it has said.
  Reason reason;
  GRIDMARKET_RECORD(tag(1, attempt), tag(2, state), tag(3, price), tag(4, reason))
};

struct Renew {
  std::vector<Lease> leases;
  GRIDMARKET_KIND(13, tag(1, leases))
};

/// Asks for an attempt's result, or else for its lease.
struct StatusQuery {
  Attempt attempt;
  GRIDMARKET_KIND(14, tag(1, attempt))
};

/// The payer's signed word for all that it has paid. It is repeated until a Receipt covers it.
struct Statement {
  Party payer = kNobody;
  Party payee = kNobody;
  Money total;
  /// The credit limit that the payer sets between the two.
  Money limit = Money::unlimited();
  std::string signature;
  GRIDMARKET_KIND(15, tag(1, payer), tag(2, payee), tag(3, total), tag(4, limit), tag(5, signature))
};

struct Receipt {
  /// The highest that the payee holds, from which a payer that lost its books can catch up.
  Statement statement;
  /// The credit limit that the payee sets between the two.
  Money limit = Money::unlimited();
  GRIDMARKET_KIND(16, tag(1, statement), tag(2, limit))
};

}  // namespace gridmarket
