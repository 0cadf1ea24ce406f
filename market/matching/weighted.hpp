// The `weighted` score of a resource's spare power, and the heap that keeps the best on top.
#pragma once

#include <boost/heap/d_ary_heap.hpp>

#include <vector>

#include "market/rules.hpp"
#include "market/values/ids.hpp"
#include "market/values/power.hpp"

namespace gridmarket {

/// A load or use above 1 counts as 1.
double weighted_score(const PowerReading& reading, const WeightedRules& rules);

/// Among equal scores the lower party comes first.
class ScoreHeap {
 public:
  ScoreHeap() = default;
  /// A copy's handles would lead into the original.
  ScoreHeap(const ScoreHeap&) = delete;
  ScoreHeap& operator=(const ScoreHeap&) = delete;

  /// Adds or changes, in logarithmic time.
  void set(Party resource, double score);
  void erase(Party resource);
  /// Up to `count` resources, the best first.
  std::vector<Party> best(std::size_t count) const;

 private:
  struct Entry {
    double score;
    Party resource;

    bool operator<(const Entry& other) const {
      return score != other.score ? score < other.score : resource > other.resource;
    }
  };
  using Heap = boost::heap::d_ary_heap<Entry, boost::heap::arity<2>, boost::heap::mutable_<true>>;

  Heap heap_;
  IdMap<Party, Heap::handle_type> handles_;
};

}  // namespace gridmarket
