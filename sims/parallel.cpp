#include "sims/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace gridmarket::sims {

void in_parallel(std::size_t count, unsigned threads,
                 const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    try {
      for (std::size_t number = next++; number < count; number = next++) {
        work(number);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  const std::size_t wanted =
      threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<void>> workers(std::min(wanted, count));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, take_turns);
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }
}

}  // namespace gridmarket::sims
