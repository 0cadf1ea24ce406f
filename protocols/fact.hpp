// What roles record. A node journals facts before it sends what follows from them, and restarts a
// role from them; a simulation makes its output files of them.
#pragma once

#include <variant>

#include "protocols/bidding.hpp"
#include "protocols/gossip.hpp"
#include "protocols/reports.hpp"
#include "protocols/trade.hpp"

namespace gridmarket {

// A broker's facts. protocols/retention.hpp says how long each is kept.

struct Submitted {
  Submission submission;
  GRIDMARKET_RECORD(tag(1, submission))
};

/// Why the job's tasks that are `ready` still wait. With kCancelled, the job is being cancelled.
struct JobWaits {
  JobId job{};
  Reason reason;
  GRIDMARKET_RECORD(tag(1, job), tag(2, reason))
};

/// The work that a task's attempts have saved in checkpoints.
struct SavedWork {
  /// The number of the attempt that made the last checkpoint, or 0.
  std::uint32_t checkpoint = 0;
  /// How many attempts in a row have saved one after only a short run.
  std::uint32_t short_runs = 0;
  /// What all those attempts were paid.
  Money cost;
  GRIDMARKET_RECORD(tag(1, checkpoint), tag(2, short_runs), tag(3, cost))
};

/// A task's whole state, with its current attempt. An item with none yet is `ready`.
struct TaskChanged {
  Attempt attempt;
  /// This item and the following ones: the part of an array that never left can end as one.
  std::uint32_t count = 1;
  TaskState state = TaskState::kReady;
  Outcome outcome = Outcome::kOpen;
  /// Its user has cancelled it alone, and its seller has yet to stop it.
  bool cancelled = false;
  /// The attempts that were accepted and not handed back.
  std::uint32_t attempts = 0;
  std::uint32_t losses = 0;
  Party seller = kNobody;
  /// The cores billed.
  int cores = 0;
  /// The ceiling until the seller accepts.
  Price price;
  Money allowance;
  Time offered;
  /// Of all its attempts.
  Money cost;
  ReservationId reservation = kNoReservation;
  /// Once the task has ended, or is back from an attempt. Its reason is the task's.
  Execution execution;
  /// Which of the task's `attempts` this is, counting from 1; 0 if it is the last.
  std::uint32_t ordinal = 0;
  /// The highest number that any attempt has had, if that is not this one's.
  std::uint32_t last_number = 0;
  SavedWork saved;

  /// The number by which the user knows the attempt.
  std::uint32_t attempt_shown() const { return ordinal != 0 ? ordinal : attempts; }
  GRIDMARKET_RECORD(tag(1, attempt), tag(2, count), tag(3, state), tag(4, outcome),
                    tag(5, attempts), tag(6, losses), tag(7, seller), tag(8, cores), tag(9, price),
                    tag(10, allowance), tag(11, offered), tag(12, cost), tag(13, reservation),
                    tag(14, execution), tag(15, ordinal), tag(16, last_number), tag(17, saved),
                    tag(18, cancelled))
};

/// An attempt that is no longer its task's current one, but whose result counts if it comes first.
struct SpareKept {
  /// As it was while it was the current one.
  TaskChanged task;
  /// Its seller has been asked to stop it.
  bool stopping = false;
  GRIDMARKET_KIND(21, tag(1, task), tag(2, stopping))
};

/// The spare attempt is closed, or is the current one again.
struct SpareDropped {
  Attempt attempt;
  GRIDMARKET_RECORD(tag(1, attempt))
};

/// What a host does with the files of an attempt's result.
enum class ResultFate : std::uint8_t {
  /// Keep them for now.
  kUndecided,
  /// Deliver them.
  kCounted,
  /// Keep them for the next attempt to start from.
  kCheckpoint,
  /// The task has ended without success, so give the user this checkpoint.
  kLastCheckpoint,
  /// Discard them.
  kVoid,
};

/// `task` is the latest fact on record. It may be older than the attempt.
inline ResultFate fate_of(const Attempt& attempt, const TaskChanged& task) {
  const bool checkpoint = attempt.number == task.saved.checkpoint;
  if (task.outcome == Outcome::kOpen) {
    return checkpoint ? ResultFate::kCheckpoint : ResultFate::kUndecided;
  }
  if (checkpoint) {
    const bool succeeded = task.execution.ending == Ending::kSucceeded;
    return succeeded ? ResultFate::kVoid : ResultFate::kLastCheckpoint;
  }
  return task.attempt == attempt && task.execution.output ? ResultFate::kCounted
                                                          : ResultFate::kVoid;
}

/// Follows the last TaskChanged of the job.
struct JobEnded {
  JobId job{};
  /// For a job with a plan, why the first of its tasks that did not succeed ended as it did.
  Reason failure;

  bool failed() const { return failure.cause != Cause::kNone; }
  GRIDMARKET_KIND(30, tag(1, job), tag(2, failure))
};

/// A job that had ended is open again. Its runs of items that never left are `ready`, and a
/// TaskChanged follows for each other task that runs again.
struct JobReopened {
  Submission submission;
  GRIDMARKET_RECORD(tag(1, submission))
};

/// What this party has paid a peer, and holds for it.
struct Payable {
  Party peer = kNobody;
  Money total;
  Money held;
  Money limit;
  Money peer_limit;
  GRIDMARKET_KIND(4, tag(1, peer), tag(2, total), tag(3, held), tag(4, limit), tag(5, peer_limit))
};

// A resource's facts.

struct ContractOpened {
  ContractId contract;
  int cores = 0;
  Price price;
  Commission commission;
  GRIDMARKET_KIND(5, tag(1, contract), tag(2, cores), tag(3, price), tag(4, commission))
};

struct ContractEnded {
  ContractId contract;
  Execution execution;
  GRIDMARKET_KIND(6, tag(1, contract), tag(2, execution))
};

/// The host may now discard the attempt's output.
struct ContractClosed {
  ContractId contract;
  GRIDMARKET_RECORD(tag(1, contract))
};

/// What a peer has paid this party.
struct Receivable {
  Party peer = kNobody;
  Money total;
  /// The sum of the bills of closed contracts. Any excess over the total was not paid.
  Money billed;
  Money limit;
  /// The highest that the peer has signed; null until the first.
  std::shared_ptr<const Statement> statement;
  GRIDMARKET_KIND(8, tag(1, peer), tag(2, total), tag(3, billed), tag(4, limit), tag(5, statement))
};

// An information server's facts.

/// All that is known of a member, which may be this party itself.
struct PeerChanged {
  std::shared_ptr<const Listing> listing;
  PeerState state = PeerState::kAlive;
  /// The listing's base price until a hint comes.
  Price price;
  double load = 0;
  Usage usage;
  GRIDMARKET_KIND(12, tag(1, listing), tag(2, state), tag(3, price), tag(4, load), tag(5, usage))
};

/// A new row in the node-state table.
struct Reported {
  NodeState state;
  GRIDMARKET_KIND(13, tag(1, state))
};

// Facts that restart nothing.

/// A broker made an offer, going by news of the seller that was `age` old.
struct Decided {
  Duration age{};
  GRIDMARKET_RECORD(tag(1, age))
};

/// A broker's `bidding` policy has set a job's bid.
struct BidChanged {
  JobId job{};
  Price bid;
  GRIDMARKET_RECORD(tag(1, job), tag(2, bid))
};

/// An attempt ran for this long, and then its task was handed back.
struct HandedBack {
  TaskId task;
  Party seller = kNobody;
  int cores = 0;
  Duration ran{};
  bool checkpointed = false;
  GRIDMARKET_RECORD(tag(1, task), tag(2, seller), tag(3, cores), tag(4, ran), tag(5, checkpointed))
};

/// A line of the ledger. The payer and the payee each record their own.
struct Paid {
  Party from = kNobody;
  Party to = kNobody;
  Money amount;
  /// The task paid for. Its job is 0 if a statement made up for lost settlements.
  TaskId task;
  /// An auction's premium to a meta-broker that keeps no books, as a simulation's own do not.
  bool unbooked = false;
  GRIDMARKET_RECORD(tag(1, from), tag(2, to), tag(3, amount), tag(4, task), tag(5, unbooked))
};

struct Priced {
  double load = 0;
  Price price;
  GRIDMARKET_RECORD(tag(1, load), tag(2, price))
};

/// A user's tasks have all ended, or a resource has drained or shut down.
struct Left {
  GRIDMARKET_RECORD()
};

/// A fact that is stored beside facts of other types has a kind (GRIDMARKET_KIND).
using Fact = std::variant<Submitted, JobWaits, TaskChanged, JobEnded, Payable, ContractOpened,
                          ContractEnded, ContractClosed, Receivable, Paid, Priced, Left,
                          PeerChanged, Reported, Decided, BookingChanged, BookingClosed,
                          ReservationChanged, ReservationForgotten, ChangeHeld, LotTaken, SpareKept,
                          SpareDropped, HandedBack, JobReopened, BidChanged>;

}  // namespace gridmarket
