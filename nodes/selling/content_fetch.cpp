#include "nodes/selling/content_fetch.hpp"

#include <condition_variable>

#include "nodes/identity/digest.hpp"
#include "nodes/staging/chunks.hpp"

namespace gridmarket::nodes {
namespace {

/// Half of a link's transfers stay free for other blobs.
constexpr std::size_t kContentFetchesAtOnce = kTransfersPerOwner / 2;
constexpr Duration kFetchHeartbeat = 100ms;

/// Passes the transfers' news to the thread that waits for it.
class FetchNews {
 public:
  using Event = std::pair<std::size_t, TransferStatus>;

  void add(std::size_t place, const TransferStatus& status) {
    const std::scoped_lock lock(mutex_);
    events_.emplace_back(place, status);
    added_.notify_one();
  }

  std::vector<Event> await() {
    std::unique_lock lock(mutex_);
    added_.wait_for(lock, kFetchHeartbeat, [this] { return !events_.empty(); });
    return std::exchange(events_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable added_;
  std::vector<Event> events_;
};

}  // namespace

void ContentFetcher::fetch(const std::vector<BlobId>& blobs, const Listeners& listeners) {
  const auto news = std::make_shared<FetchNews>();
  std::set<std::size_t> open;
  try {
    for (std::size_t next = 0; next < blobs.size() || !open.empty(); listeners.heartbeat()) {
      for (; next < blobs.size() && open.size() < kContentFetchesAtOnce; ++next) {
        want(blobs[next]);
        open.insert(next);
        job_blobs_.blob_transfer().fetch(blobs[next], std::bind_front(&FetchNews::add, news, next));
      }
      for (const auto& [place, status] : news->await()) {
        if (status.has_failed()) {
          throw FetchFailure(status);
        }
        if (status.state == TransferState::kComplete) {
          hand_over(blobs[place], place, listeners);
          open.erase(place);
          release(blobs[place]);
        } else if (place == *open.begin()) {
          listeners.stalled(status);
        }
      }
    }
  } catch (...) {
    for (const std::size_t place : open) {
      release(blobs[place]);
    }
    throw;
  }
}

void ContentFetcher::want(BlobId blob) {
  const std::scoped_lock lock(mutex_);
  ++wanted_[blob];
}

void ContentFetcher::release(BlobId blob) {
  const std::scoped_lock lock(mutex_);
  if (--wanted_.at(blob) == 0) {
    wanted_.erase(blob);
    job_blobs_.drop_fetched(blob);
  }
}

void ContentFetcher::hand_over(BlobId blob, std::size_t place, const Listeners& listeners) {
  const BlobStore& store = job_blobs_.store();
  std::unique_lock lock(mutex_);
  if (blob.owner == store.self() || wanted_.at(blob) > 1) {
    lock.unlock();
    listeners.arrived(place, store.file(blob), false);
    return;
  }
  // Under another name it is this fetch's alone, and a later one starts a transfer of its own.
  const BlobId taken{kNobody, unpredictable_number()};
  rename(store.file(blob), store.file(taken));
  lock.unlock();
  try {
    listeners.arrived(place, store.file(taken), true);
  } catch (...) {
    store.remove(taken);
    throw;
  }
  store.remove(taken);
}

}  // namespace gridmarket::nodes
