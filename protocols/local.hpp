// The messages that stay within one party: between its own roles, or from its host.
#pragma once

#include "market/sellers/listing.hpp"
#include "protocols/fact.hpp"
#include "protocols/trade.hpp"

namespace gridmarket {

enum class Alarm : std::uint8_t {
  /// A simulated machine's own, which no role sees.
  kWork,
  kArrival,
  kSearch,
  kBacklog,
  kGathered,
  kReadvertise,
  kLeases,
  kSchedule,
  kTimeSlice,
  kCalls,
  kVacancy,
  kKeepAlive,
  kPublish,
  kSpread,
  kReport,
  kRound,
  kOpenBids,
  kReservations,
  kReserved,
  kUnsettled,
  kFindIdle,
  kRenewSearch,
  kAnnounceIdle,
  kGiveWay,
  kShutdown,
  kRebid,
};

/// Timers are never cancelled: a role ignores one whose subject or serial has moved on.
struct Timer {
  Alarm alarm{};
  JobId job{};
  std::uint32_t serial = 0;
};

// To a broker.

struct Submit {
  Submission submission;
};

struct CancelJob {
  JobId job{};
};

struct CancelTask {
  TaskId task;
};

/// Opens a job that has ended, to run the tasks that did not succeed again.
struct RetryJob {
  /// The broker has forgotten the job, so these come from the records.
  std::shared_ptr<const Submission> submission;
  std::vector<TaskChanged> tasks;
};

/// The host's answer to a job that waits with Cause::kAwaitsInputs.
struct InputsGathered {
  JobId job{};
  /// Why the outputs of its parents could not be copied, or empty.
  std::string error;
};

/// Nothing will change any more: end every task that still waits as unplaced.
struct Abandon {};

// To a user.

struct Finished {
  JobId job{};
};

// To a resource.

/// Work that could not run at once has moved on.
struct WorkProgress {
  ContractId contract;
  /// kPending while it is in a queue of the host's, such as Slurm's, and then kActive.
  TaskState state = TaskState::kActive;
  /// Why it is queued, if the host knows.
  Reason reason;
};

struct WorkEnded {
  ContractId contract;
  Execution execution;
};

/// The owner has changed what is for sale, or to whom.
struct Relist {
  std::shared_ptr<const Listing> listing;
};

/// Take no more work, finish what runs, then quit.
struct Drain {};

/// Take no more work, hand all tasks back to their buyers, and record Left. It will be back.
struct Shutdown {};

/// For each party that shares an owner with others, one party that stands for them all.
struct Owners {
  std::shared_ptr<const IdMap<Party, Party>> of;
};

// To a resource about a task's inputs, and to a broker about a result's files.

enum class TransferState : std::uint8_t {
  /// The files are safe on this party's disk.
  kComplete,
  /// Their owner sends nothing. The host keeps trying, and reports this again.
  kStalled,
  /// Their owner no longer has them, or will not send them.
  kRefused,
  /// They break a rule, for example by holding a path that was not asked for.
  kInvalid,
  /// This party's own disk has failed or is full.
  kDiskError,
};

/// How often a host reports a transfer that is stalled.
inline constexpr Duration kStallReportPeriod = 5s;

struct TransferStatus {
  TransferState state = TransferState::kComplete;
  std::string reason;
  /// How long it has been stalled.
  Duration silence{};

  bool has_failed() const { return state > TransferState::kStalled; }
};

struct TransferReport {
  ContractId contract;
  TransferStatus status;
};

// To both a broker and a resource, which each keep one side of the ledger.

struct SetLimit {
  Party peer = kNobody;
  Money limit;
};

/// The peer is back, perhaps from an old copy of its books.
struct PeerReconnected {
  Party peer = kNobody;
};

}  // namespace gridmarket
