// How many of a resource's cores are spoken for at each moment.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "market/scheduling/gap_index.hpp"

namespace gridmarket {

/// A step function, kept as a treap of its steps in which every subtree knows the least and the
/// most that it adds. So booking takes logarithmic time, and a search skips whole stretches that
/// are full or free.
class Calendar {
 public:
  explicit Calendar(int cores) : cores_(cores), steps_(1) {}

  int cores() const { return cores_; }
  /// Raises the cores to that many, if they are fewer.
  void widen(int cores) { cores_ = std::max(cores_, cores); }
  bool empty() const { return root_ == kNil; }

  /// Booking does not check: ask `fits` or `earliest` first.
  void book(Period period, int cores);
  /// Undoes a booking exactly.
  void release(Period period, int cores) { book(period, -cores); }

  int free_at(Time time) const;
  bool fits(Period period, int cores) const;
  /// The first start at or after `from` with `cores` free throughout, or kNever.
  Time earliest(Time from, Duration length, int cores) const;
  /// The first moment after `time` at which the number of free cores changes, or kNever.
  Time next_change(Time time) const;

 private:
  using Index = std::uint32_t;
  static constexpr Index kNil = 0;

  struct Step {
    Time time;
    /// The change in booked cores at `time`.
    int change = 0;
    /// Of the subtree: the sum of its changes, and the least and most of their running sums.
    int sum = 0;
    int least = 0;
    int most = 0;
    Index left = kNil;
    Index right = kNil;
    std::uint32_t priority = 0;
  };

  /// Where a look through some gaps ended.
  struct Scan {
    bool found = false;
    /// The start that was found, or else a moment that is too full.
    Time time;
    /// Of the gaps that were too short.
    Duration longest{};
  };
  Scan scan(Period starts, Duration length, int limit, int most_gaps) const;
  Time earliest_by_index(Time from, Duration length, int limit) const;

  Index add(Index at, Time time, int change);
  Index make_step(Time time, int change);
  Index merge(Index earlier, Index later);
  Index lift(Index parent, Index child);
  Index refresh(Index at);

  /// The first step after `time` that leaves more than `limit` cores booked (`Over`), or at most
  /// that many. `before` is what is booked before the subtree.
  template <bool Over>
  Time first_step(Index at, Time time, int before, int limit) const;

  int cores_;
  /// The first is the empty subtree.
  std::vector<Step> steps_;
  Index root_ = kNil;
  /// Unused steps, chained by `left`.
  Index spare_ = kNil;
  std::uint32_t draws_ = 0;
  /// By the most cores that may be booked in a gap. Only long searches make one.
  mutable std::map<int, GapIndex> gaps_;
};

}  // namespace gridmarket
