#include "market/scheduling/schedule.hpp"

namespace gridmarket {

bool Schedule::occupy(int cores) {
  const bool fits = cores <= idle_cores();
  occupied_ += fits ? cores : 0;
  return fits;
}

}  // namespace gridmarket
