// An attempt that a broker has out with a seller.
#pragma once

#include "actors/broker/job.hpp"

namespace gridmarket {

/// How long a broker has seen an attempt in each kind of state.
struct Stopwatch {
  Duration waiting{};
  Duration working{};
  Duration stopping{};
  /// Past the deadline, with no result.
  Duration overdue{};
};

/// A task has at most one current attempt. One whose seller fell silent stays open as a spare.
struct Dispatch {
  /// The job outlives its dispatches.
  Job& job;
  /// Up to date only in the current attempt.
  TaskHistory history;
  /// Its number is new with every offer, refused or not, and is what the two sides call it.
  Attempt attempt;
  /// What the user calls it: 1 for the first attempt that was accepted, and so on. 0 until then.
  std::uint32_t ordinal = 0;
  TaskState state = TaskState::kSubmitted;
  int cores = 0;
  Party seller = kNobody;
  /// The ceiling until the seller accepts.
  Price price;
  Money allowance;
  Money hold;
  Time offered;
  /// When the seller last spoke of it.
  Time heard;
  /// Kept for the hold of a task with no estimate, which grows.
  Duration run_limit = kForever;
  /// The booking on whose cores it runs, and whether that counts as a reservation.
  ReservationId booking = kNoReservation;
  bool reserved = false;
  /// Its lease has run out, and its seller has not spoken since.
  bool silent = false;
  /// A spare that is not wanted any more, and that its seller has been asked to stop.
  bool stopping = false;
  /// No other seller can take its task, so it stays the current attempt even while it is silent.
  bool irreplaceable = false;
  /// Why it makes no progress, for its user.
  Reason waits;
  /// The result whose files the host is fetching. It does not count until they are safe.
  std::unique_ptr<Execution> fetching;
  Stopwatch stopwatch;

  bool cancelled() const { return job.cancelled() || history.cancelled; }
  bool accepted() const { return state != TaskState::kSubmitted; }
  bool started() const { return state == TaskState::kActive || state == TaskState::kStageOut; }
  ReservationId reservation() const { return reserved ? booking : kNoReservation; }

  /// Counts it among its task's attempts, unless it is counted already.
  void count() { ordinal = ordinal != 0 ? ordinal : ++history.attempts; }
  /// Undoes that, for an attempt that never ran.
  void uncount() {
    if (ordinal != 0 && std::exchange(ordinal, 0) == history.attempts) {
      --history.attempts;
    }
  }

  TaskChanged to_fact() const;
  static std::unique_ptr<Dispatch> from_fact(Job& job, const TaskChanged& fact);
};

}  // namespace gridmarket
