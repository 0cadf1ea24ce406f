// The jobs that a soak submits, and what must come of each.
#pragma once

#include "market/values/random.hpp"
#include "support/grid/grid.hpp"

namespace gridmarket::testing {

struct PlacedOrder {
  enum class Kind { kQuick, kSlow, kWithFiles, kWordy, kCancelled };

  const GridNode* buyer = nullptr;
  Kind kind = Kind::kQuick;
  /// Sets what it prints and writes apart from every other order's.
  std::string label;
  /// More than one make an array.
  int tasks = 1;
  std::string id;

  /// Items count from 1.
  std::string task_id(int item) const;
  std::string printed_by(int item) const;
  /// For kWithFiles: the output's path under the buyer's desk, and its content.
  std::pair<std::string, std::string> written_by(int item) const;
};

/// The file that orders take as their input.
inline constexpr const char* kSoakInput = "input";
void stock_desk(const GridNode& buyer);

/// Submits a random job of at most `most_tasks`.
PlacedOrder place_order(const GridNode& buyer, std::size_t number, int most_tasks, Random& random);

}  // namespace gridmarket::testing
