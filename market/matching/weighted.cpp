#include "market/matching/weighted.hpp"

#include <algorithm>

namespace gridmarket {

double weighted_score(const PowerReading& reading, const WeightedRules& rules) {
  const auto spare = [](double used) { return 1 - std::min(used, 1.0); };
  const double cpu = spare(reading.cpu_load) * reading.gigahertz / rules.least_gigahertz;
  const double memory = spare(reading.memory_use) * static_cast<double>(reading.memory.count) /
                        static_cast<double>(rules.least_memory.count);
  return (rules.cpu_weight * cpu + rules.memory_weight * memory) /
         (rules.cpu_weight + rules.memory_weight);
}

void ScoreHeap::set(Party resource, double score) {
  if (const Heap::handle_type* handle = find_in(handles_, resource)) {
    heap_.update(*handle, {score, resource});
  } else {
    handles_.emplace(resource, heap_.push({score, resource}));
  }
}

void ScoreHeap::erase(Party resource) {
  if (const Heap::handle_type* handle = find_in(handles_, resource)) {
    heap_.erase(*handle);
    handles_.erase(resource);
  }
}

std::vector<Party> ScoreHeap::best(std::size_t count) const {
  std::vector<Party> resources;
  for (auto next = heap_.ordered_begin(); next != heap_.ordered_end() && count-- > 0; ++next) {
    resources.push_back(next->resource);
  }
  return resources;
}

}  // namespace gridmarket
