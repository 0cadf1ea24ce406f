// A running total for each peer, in a table that can be fetched ahead.
#pragma once

#include <vector>

#include "market/values/ids.hpp"
#include "market/values/money.hpp"

namespace gridmarket {

/// In a large simulation nearly every payment is to an account that has left the cache, and a
/// library's table does not say where an entry lies. Totals are never removed.
class Totals {
 public:
  /// 0 for a peer that has none.
  Money of(Party peer) const { return lines_[place_of(peer)].total; }
  Money& operator[](Party peer);

  [[gnu::always_inline]] void expect(Party peer) const {
    __builtin_prefetch(&lines_[home_of(peer)]);
  }

 private:
  struct Line {
    Party peer = kNobody;
    Money total;
  };

  std::size_t home_of(Party peer) const { return IdHash{}(peer) & (lines_.size() - 1); }
  /// The peer's line, or else the vacant one that it would take.
  std::size_t place_of(Party peer) const;

  /// A power of two of them, and never all taken.
  std::vector<Line> lines_ = std::vector<Line>(8);
  std::size_t taken_ = 0;
};

}  // namespace gridmarket
