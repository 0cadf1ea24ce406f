#include "market/task.hpp"

#include <array>

namespace gridmarket {

TaskState final_state(Outcome outcome) {
  switch (outcome) {
    case Outcome::kOnTime:
    case Outcome::kLate:
      return TaskState::kDone;
    case Outcome::kCancelled:
      return TaskState::kAborted;
    default:
      return TaskState::kFailed;
  }
}

std::string_view to_string(TaskState state) {
  static constexpr std::array kNames{"ready",   "scheduled", "stage-in",  "submitted",
                                     "pending", "active",    "stage-out", "done",
                                     "failed",  "aborted",   "blocked"};
  return kNames.at(static_cast<std::size_t>(state));
}

std::string_view to_string(Outcome outcome) {
  static constexpr std::array kNames{"open", "on_time", "late", "unplaced", "failed", "cancelled"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

}  // namespace gridmarket
