// Keeps buyers' shared files for their later jobs, each buyer's apart from every other's.
#pragma once

#include "nodes/selling/cached_tree.hpp"
#include "nodes/selling/content_fetch.hpp"

namespace gridmarket::nodes {

struct TreeKey {
  Party buyer{};
  ContentHash hash;
  auto operator<=>(const TreeKey&) const = default;
};

/// Past `cache_limit` it evicts the trees that were used least recently. Any thread may call it.
class TreeCache {
 public:
  TreeCache(const NodeEnvironment& environment, JobBlobs& job_blobs);

  /// True if the tree is there, and was lately checked for this job. Otherwise `listener` hears of
  /// it later, on another thread.
  bool borrow(const TreeKey& key, JobId job, BlobTransfer::Listener listener);
  /// Of a tree that is borrowed and complete. It stays until the tree is given back.
  std::filesystem::path root_of(const TreeKey& key) const;
  /// Once for each `borrow`, failed or not.
  void give_back(const TreeKey& key);
  void close();

 private:
  struct Entry {
    /// Its folder is empty until the tree's listing has come.
    CachedTree copy;
    /// The last folder that was complete.
    std::filesystem::path complete;
    /// Damaged copies, which running jobs may still be reading.
    std::vector<std::filesystem::path> retired;
    Bytes room;
    std::int64_t last_use = 0;
    int borrowers = 0;
    bool preparing = false;
    std::vector<BlobTransfer::Listener> waiting;
    /// The jobs that may use it without another check, until `trusted_until`.
    std::set<JobId> trusted_by;
    Time trusted_until;
  };

  void prepare(const TreeKey& key);
  /// Returns a copy that is sound, which it makes if the entry's is not.
  CachedTree sound_copy(const TreeKey& key);
  CachedTree build(const TreeKey& key);
  /// Takes what it can from the buyer's other trees, and returns the files that are still missing.
  std::vector<const TreeEntry*> fill_from_cache(const TreeKey& key, const FileTree& tree,
                                                const CachedTree& copy) const;
  /// Makes `copy` the entry's, and evicts others until it fits.
  void make_room(const TreeKey& key, const CachedTree& copy, Bytes room);
  void fetch(const TreeKey& key, const std::vector<BlobId>& blobs,
             decltype(ContentFetcher::Listeners::arrived) arrived);
  void check_wanted(const TreeKey& key) const;
  std::filesystem::path folder_of(Party buyer) const;

  const NodeEnvironment& environment_;
  ContentFetcher fetcher_;
  mutable std::mutex mutex_;
  std::map<TreeKey, Entry> entries_;
  bool closing_ = false;
  std::size_t busy_threads_ = 0;
  /// It has a thread for each tree that is being prepared, so a small one waits for no large one.
  TaskPool pool_{0};
};

}  // namespace gridmarket::nodes
