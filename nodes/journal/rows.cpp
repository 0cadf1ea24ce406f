#include "nodes/journal/rows.hpp"

namespace gridmarket::nodes {

void Tally::add(TaskState state, std::uint32_t count, Money their_cost) {
  cost += their_cost;
  switch (state) {
    case TaskState::kReady:
      waiting += count;
      break;
    case TaskState::kDone:
      done += count;
      break;
    case TaskState::kFailed:
      failed += count;
      break;
    case TaskState::kAborted:
      aborted += count;
      break;
    default:
      placed += count;
  }
}

}  // namespace gridmarket::nodes
