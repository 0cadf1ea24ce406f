// The exact answer to a small scheduling problem, by trying every assignment.
#pragma once

#include <algorithm>
#include <span>

#include "market/policies/colony.hpp"

namespace gridmarket::testing {

/// On single cores, each busy until its entry in `ends`.
inline Duration least_makespan(std::span<const ColonyTask> tasks, std::vector<Duration>& ends,
                               Duration so_far = {}, Duration best = kForever) {
  if (tasks.empty() || so_far >= best) {
    return std::min(so_far, best);
  }
  for (std::size_t resource = 0; resource < ends.size(); ++resource) {
    const Duration time = *tasks.front().run_times[resource];
    ends[resource] += time;
    best = least_makespan(tasks.subspan(1), ends, std::max(so_far, ends[resource]), best);
    ends[resource] -= time;
  }
  return best;
}

}  // namespace gridmarket::testing
