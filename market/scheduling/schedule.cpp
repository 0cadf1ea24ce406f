#include "market/scheduling/schedule.hpp"

namespace gridmarket {

Time Schedule::finish_at_present_load(const Entry& task, Time now) const {
  const std::int64_t wanted = demand_ + task.cores;
  if (wanted <= cores()) {
    return now + task.span;
  }
  return now + at_speed(task.span, cores() / static_cast<double>(wanted));
}

bool Schedule::occupy(int cores) {
  const bool fits = cores <= idle_cores();
  occupied_ += fits ? cores : 0;
  return fits;
}

}  // namespace gridmarket
