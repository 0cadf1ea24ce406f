// Fetches many blobs of content from one buyer, a few at a time.
#pragma once

#include "nodes/jobs/job_blobs.hpp"

namespace gridmarket::nodes {

/// A transfer that ended without its blob.
struct FetchFailure : std::runtime_error {
  explicit FetchFailure(TransferStatus how)
      : std::runtime_error(how.reason), status(std::move(how)) {}
  TransferStatus status;
};

/// Any number of threads may fetch at once, and the same blobs too.
class ContentFetcher {
 public:
  struct Listeners {
    /// Takes the blob at that place in the list from its file, which it may move only if `is_ours`.
    std::function<void(std::size_t place, const std::filesystem::path& file, bool is_ours)> arrived;
    BlobTransfer::Listener stalled;
    /// Called often. It throws to give up.
    std::function<void()> heartbeat;
  };

  explicit ContentFetcher(JobBlobs& job_blobs) : job_blobs_(job_blobs) {}

  /// Blocks until all have arrived. Throws FetchFailure, or what a listener throws.
  void fetch(const std::vector<BlobId>& blobs, const Listeners& listeners);

 private:
  void want(BlobId blob);
  void release(BlobId blob);
  void hand_over(BlobId blob, std::size_t place, const Listeners& listeners);

  JobBlobs& job_blobs_;
  std::mutex mutex_;
  /// How many fetches want each blob. The last to finish with it removes it.
  std::map<BlobId, int> wanted_;
};

}  // namespace gridmarket::nodes
