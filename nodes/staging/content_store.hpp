// A buyer's copies of its shared files: one for each content, however many jobs name it.
#pragma once

#include <mutex>
#include <set>
#include <unordered_set>

#include "nodes/staging/blob_store.hpp"
#include "nodes/staging/file_tree.hpp"

namespace gridmarket::nodes {

/// Any thread may call it. Each call throws if the disk fails.
class ContentStore {
 public:
  /// Clears away what a crash left unfinished.
  explicit ContentStore(const BlobStore& blobs);

  bool has(const ContentHash& hash) const;
  /// Whether it has the tree, and all its files.
  bool has_whole(const ContentHash& tree) const;
  /// Throws InputError if it is absent or damaged.
  FileTree tree(const ContentHash& hash) const;
  /// The blobs of the tree and of its files, in rising order. A damaged tree has only its own.
  std::vector<std::uint64_t> blobs_of(const ContentHash& tree) const;

  /// Copies an open file. The copy is not durable until `sync`.
  ContentHash add(int file, const std::function<void()>& heartbeat);
  void sync(const std::vector<ContentHash>& added) const;

  void keep_only(const std::set<ContentHash>& trees);
  /// Hashes the tree's files again, and removes those that are damaged.
  void remove_damaged(const ContentHash& tree);

 private:
  std::filesystem::path file_of(const ContentHash& hash) const;
  void remove(std::uint64_t blob);

  const BlobStore& blobs_;
  mutable std::mutex mutex_;
  std::unordered_set<std::uint64_t> stored_;
};

}  // namespace gridmarket::nodes
