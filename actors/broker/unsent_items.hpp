// The items of an array that have never left their broker.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gridmarket {

/// They are one run of items, unless some have been cancelled singly or are being run again.
class UnsentItems {
 public:
  struct Run {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  explicit UnsentItems(std::uint32_t count) : last_{0, count}, count_(count) {}

  std::uint32_t count() const { return count_; }
  /// There must be an item.
  Run lowest_run() const { return earlier_.empty() ? last_ : earlier_.front(); }

  /// Removes the items if they lie within one run, and returns whether they did.
  bool remove(Run items) {
    const auto place = std::ranges::upper_bound(earlier_, items.first, {}, &Run::end);
    Run& run = place != earlier_.end() ? *place : last_;
    if (items.first < run.first || items.end > run.end) {
      return false;
    }
    count_ -= items.end - items.first;
    const Run before{run.first, items.first};
    run.first = items.end;
    const bool emptied = place != earlier_.end() && run.first == run.end;
    const auto next = emptied ? earlier_.erase(place) : place;
    if (before.first < before.end) {
      earlier_.insert(next, before);
    }
    return true;
  }

 private:
  /// In order, and none empty. The last run is apart so that most jobs allocate nothing.
  std::vector<Run> earlier_;
  Run last_;
  std::uint32_t count_;
};

}  // namespace gridmarket
