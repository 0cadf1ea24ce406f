// Threads for what must not hold up an actor: slow work on files, and work that is due later.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "market/shares.hpp"
#include "nodes/hosting/clock.hpp"

namespace gridmarket::nodes {

/// Any thread may call it. Threads start when needed; with one, errands run in order of their
/// times. What an errand throws is logged.
class Errands {
 public:
  using Errand = std::function<void()>;

  Errands(const NodeClock& clock, std::size_t most_threads)
      : clock_(clock), most_threads_(most_threads) {}
  ~Errands() { close(); }

  void run(Errand errand) { run_at(clock_.now(), std::move(errand)); }
  void run_at(Time time, Errand errand);
  /// For what a peer asks, and will ask again: dropped if very much of its own waits.
  void offer(Party peer, std::size_t bytes, Errand errand);
  /// Now, and then `period` after each run.
  void repeat(Duration period, const Errand& errand);
  /// Waits for those that are running, and drops the rest and all later ones.
  void close();

 private:
  static constexpr std::size_t kMostOfferedBytes = 32 << 20;

  void serve();

  const NodeClock& clock_;
  std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<Time, Errand> due_;
  Shares offered_{kMostOfferedBytes};
  std::size_t running_ = 0;
  bool closed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace gridmarket::nodes
