// Shares numbered pieces of work among threads.
#pragma once

#include <cstddef>
#include <functional>

namespace gridmarket::sims {

/// Calls `work` with each number below `count`, starting them in order, on `threads` threads or,
/// for 0, one for each core. After a call throws none is started, and the exception is passed on.
void in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

}  // namespace gridmarket::sims
