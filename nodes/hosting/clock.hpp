// A node's time: the wall clock at its start, plus the time since, sleep included.
#pragma once

#include <ctime>

#include "market/values/time.hpp"

namespace gridmarket::nodes {

/// Setting the wall clock does not move it, so leases and bills are safe from jumps.
class NodeClock {
 public:
  Time now() const { return boot_ + read(CLOCK_BOOTTIME); }
  /// The processor time that the calling thread has used.
  static Duration thread_time() { return read(CLOCK_THREAD_CPUTIME_ID); }

 private:
  static Duration read(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000);
  }

  Time boot_{read(CLOCK_REALTIME) - read(CLOCK_BOOTTIME)};
};

}  // namespace gridmarket::nodes
