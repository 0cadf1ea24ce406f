#include "nodes/staging/content_store.hpp"

#include <algorithm>

#include "market/input_error.hpp"
#include "nodes/system/files.hpp"
#include "nodes/system/temporary_file.hpp"

namespace gridmarket::nodes {

ContentStore::ContentStore(const BlobStore& blobs) : blobs_(blobs) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(blobs.content_folder(), absent)) {
    if (TemporaryFile::is_unfinished(entry)) {
      std::filesystem::remove(entry);
    } else if (entry.is_regular_file()) {
      stored_.insert(std::strtoull(entry.path().filename().c_str(), nullptr, 16));
    }
  }
}

bool ContentStore::has(const ContentHash& hash) const {
  const std::scoped_lock lock(mutex_);
  return stored_.contains(content_blob_of(hash));
}

bool ContentStore::has_whole(const ContentHash& tree) const {
  const std::vector<std::uint64_t> blobs = blobs_of(tree);
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(blobs, [&](std::uint64_t blob) { return stored_.contains(blob); });
}

FileTree ContentStore::tree(const ContentHash& hash) const {
  return FileTree::read(file_of(hash), hash);
}

std::vector<std::uint64_t> ContentStore::blobs_of(const ContentHash& tree) const {
  std::vector<std::uint64_t> blobs{content_blob_of(tree)};
  try {
    for (const TreeEntry& entry : this->tree(tree).entries) {
      if (entry.has_blob()) {
        blobs.push_back(content_blob_of(entry.hash));
      }
    }
  } catch (const InputError&) {
    return blobs;
  }
  std::ranges::sort(blobs);
  return blobs;
}

ContentHash ContentStore::add(int file, const std::function<void()>& heartbeat) {
  create_directories(blobs_.content_folder());
  TemporaryFile copy(blobs_.content_folder() / "new");
  std::uintmax_t size = 0;
  ContentHash hash = hash_file(file, [&](std::string_view piece) {
    write_whole(copy.descriptor(), piece);
    size += piece.size();
    heartbeat();
  });
  // A copy that a power cut left short is replaced.
  if (std::error_code absent; file_size(file_of(hash), absent) != size) {
    copy.retarget(file_of(hash));
    copy.publish_unsynced();
  }
  const std::scoped_lock lock(mutex_);
  stored_.insert(content_blob_of(hash));
  return hash;
}

void ContentStore::sync(const std::vector<ContentHash>& added) const {
  if (std::cmp_greater(added.size(), kMostSingleSyncs)) {
    sync_file_system(blobs_.content_folder());
  } else if (!added.empty()) {
    for (const ContentHash& hash : added) {
      sync_path(file_of(hash));
    }
    sync_path(blobs_.content_folder());
    sync_path(blobs_.folder());
  }
}

void ContentStore::keep_only(const std::set<ContentHash>& trees) {
  std::unique_lock lock(mutex_);
  std::unordered_set<std::uint64_t> unused = stored_;
  lock.unlock();
  for (const ContentHash& tree : trees) {
    for (const std::uint64_t blob : blobs_of(tree)) {
      unused.erase(blob);
    }
  }
  std::ranges::for_each(unused, std::bind_front(&ContentStore::remove, this));
}

void ContentStore::remove_damaged(const ContentHash& tree) {
  for (const std::uint64_t blob : blobs_of(tree)) {
    const std::filesystem::path file = blobs_.file({blobs_.self(), blob});
    if (!exists(file) ||
        content_blob_of(hash_file(open_to_read(file).get(), [](std::string_view) {})) != blob) {
      remove(blob);
    }
  }
}

std::filesystem::path ContentStore::file_of(const ContentHash& hash) const {
  return blobs_.file({blobs_.self(), content_blob_of(hash)});
}

void ContentStore::remove(std::uint64_t blob) {
  const std::scoped_lock lock(mutex_);
  stored_.erase(blob);
  blobs_.remove({blobs_.self(), blob});
}

}  // namespace gridmarket::nodes
