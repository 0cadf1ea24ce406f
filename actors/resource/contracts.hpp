// A seller's contracts, from acceptance until the buyer settles, and the leases on them.
#pragma once

#include "actors/resource/closed_attempts.hpp"
#include "actors/resource/fair_share.hpp"
#include "actors/resource/quota.hpp"
#include "actors/resource/receivables.hpp"

namespace gridmarket {

struct Contract {
  Work work;
  Price price;
  Money hold;
  /// The longest run that is billed: the work's limit, and any time to save a checkpoint.
  Duration billable = kForever;
  /// What it takes of its buyer's quota.
  std::size_t size = 0;
  bool open_ended = false;
  /// Whether the resource called for it.
  bool called = false;
  /// Whose fair share it counts against, if it was called for.
  Party owner = kNobody;
  /// One of kPending, kActive and kDone.
  TaskState state = TaskState::kPending;
  /// While it is active, how far its host has got: kStageIn, kPending or kActive.
  TaskState progress = TaskState::kPending;
  /// The buyer has given it up, so it closes as soon as its work has stopped.
  bool fenced = false;
  /// When it entered its state.
  Time since;
  /// Until it ends, this holds only a reason: why its host queues it, or why we are stopping it.
  Execution execution;
  Commission commission;
  /// When it must end for its result to reach the buyer by the deadline.
  Time due = kNever;
  Price bid;

  bool runs() const { return state == TaskState::kActive && progress == TaskState::kActive; }
  bool evicted() const { return execution.reason.cause == Cause::kEvicted; }
  bool given_up() const { return execution.reason.cause == Cause::kLost; }
  /// Whether it was called for ahead of need and still waits. Such work may be handed back.
  bool called_ahead() const { return called && due == kNever && state == TaskState::kPending; }
};

class Contracts {
 public:
  Contracts(Receivables& receivables, FairShare& fair_share)
      : receivables_(receivables), fair_share_(fair_share) {}

  void recall(const ContractOpened& fact);
  void recall(const ContractEnded& fact);
  void recall(const ContractClosed& fact) { contracts_.take(fact.contract); }
  /// Work dies with its host, so after a restart every attempt that had not ended is lost.
  void report_after_restart(Context& context);

  Contract* find(const ContractId& id) { return find_in(contracts_, id); }
  bool empty() const { return contracts_.empty(); }
  /// The cores of the contracts that are `called_ahead`.
  std::int64_t cores_called_ahead() const { return cores_called_ahead_; }
  /// In order of ID.
  std::vector<ContractId> all() const;

  Contract& open(std::unique_ptr<Contract> drafted, Context& context);
  void enter(Contract& contract, TaskState state, Time now);
  /// Sends the result and the bill.
  void end(Contract& contract, const Execution& execution, Context& context);
  /// `total` is all that the buyer says it has paid. Leaves `contract` dangling.
  void close(Contract& contract, Money total, Context& context);

  /// Sends the result if there is one, and otherwise the lease.
  static void report(const Contract& contract, Context& context);

  /// Remembers an attempt that was refused or settled, so that a repeat of its offer does not run.
  void remember(const ContractId& id) { closed_.add(id); }
  /// True if the offer must be refused: it is remembered, or its buyer's quota is used up.
  bool remembered(const ContractId& id) { return closed_.contains(id) || quota_.used_up(id.buyer); }

  /// Renews every lease, grows the holds, and gives up results that nobody came for.
  void renew(Context& context);

 private:
  Receivables& receivables_;
  FairShare& fair_share_;
  IdTable<ContractId, std::unique_ptr<Contract>> contracts_;

  ClosedAttempts closed_;
  /// Limits how much memory one buyer's open contracts may take.
  Quota quota_;
  std::int64_t cores_called_ahead_ = 0;
  int renewals_ = 0;
};

}  // namespace gridmarket
