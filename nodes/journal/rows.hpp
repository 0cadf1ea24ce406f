// What the journal holds of jobs and payments.
#pragma once

#include <string>
#include <vector>

#include "protocols/fact.hpp"

namespace gridmarket::nodes {

struct StoredJob {
  /// Without its lines.
  Submission submission;
  /// The folder for its outputs: the one that it was submitted from, unless another was named.
  std::string origin;
  Reason waits;
  bool ended = false;
};

/// One change of a task's state.
struct Step {
  Time time;
  TaskState state = TaskState::kReady;
  Party seller = kNobody;
  /// Why the attempt before was lost, in a step back to kReady.
  Reason reason;
  GRIDMARKET_RECORD(tag(1, time), tag(2, state), tag(3, seller), tag(4, reason))
};

struct StoredTask {
  TaskChanged latest;
  std::vector<Step> history;
};

/// A job's tasks, counted.
struct Tally {
  static constexpr std::string_view kName = "progress";
  std::uint32_t waiting = 0;
  std::uint32_t placed = 0;
  std::uint32_t done = 0;
  std::uint32_t failed = 0;
  std::uint32_t aborted = 0;
  Money cost;

  void add(TaskState state, std::uint32_t count, Money their_cost);
  GRIDMARKET_FIELDS(waiting, placed, done, failed, aborted, cost)
};

struct LedgerLine {
  Time time;
  Paid paid;
};

}  // namespace gridmarket::nodes
