#include "nodes/hosting/errands.hpp"

#include "nodes/log.hpp"

namespace gridmarket::nodes {
namespace {

/// A wait does not count the time that the machine sleeps, so none is long.
constexpr Duration kLongestErrandWait = 2s;
/// An errand counts as at least this, for the time that it takes.
constexpr std::size_t kLeastErrandBytes = 16 << 10;

void run_logged(const Errands::Errand& errand) {
  try {
    errand();
  } catch (const std::exception& error) {
    log_warning(error.what());
  }
}

}  // namespace

void Errands::run_at(Time time, Errand errand) {
  std::unique_lock lock(mutex_);
  if (closed_) {
    return;
  }
  const auto added = due_.emplace(time, std::move(errand));
  const bool is_next = added == due_.begin() || most_threads_ > 1;
  if (threads_.size() < std::min(most_threads_, running_ + due_.size())) {
    threads_.emplace_back([this] { serve(); });
  }
  lock.unlock();
  if (is_next) {
    changed_.notify_one();
  }
}

void Errands::offer(Party peer, std::size_t bytes, Errand errand) {
  const std::size_t weight = std::max(bytes, kLeastErrandBytes);
  {
    const std::scoped_lock lock(mutex_);
    if (!offered_.has_room_for(peer)) {
      return;
    }
    offered_.take(peer, weight);
  }
  run([this, peer, weight, errand = std::move(errand)] {
    run_logged(errand);
    const std::scoped_lock lock(mutex_);
    offered_.release(peer, weight);
  });
}

void Errands::repeat(Duration period, const Errand& errand) {
  run([=, this] {
    run_logged(errand);
    run_at(clock_.now() + period, [=, this] { repeat(period, errand); });
  });
}

void Errands::close() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void Errands::serve() {
  std::unique_lock lock(mutex_);
  while (!closed_) {
    if (due_.empty()) {
      changed_.wait(lock);
    } else if (const Duration left = due_.begin()->first - clock_.now(); left > 0s) {
      changed_.wait_for(lock, std::min(left, kLongestErrandWait));
    } else {
      const Errand errand = std::move(due_.extract(due_.begin()).mapped());
      ++running_;
      lock.unlock();
      run_logged(errand);
      lock.lock();
      --running_;
    }
  }
}

}  // namespace gridmarket::nodes
