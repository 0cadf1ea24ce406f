#include "nodes/selling/tree_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <unordered_map>

#include "market/input_error.hpp"
#include "market/values/units.hpp"
#include "nodes/identity/digest.hpp"
#include "nodes/system/files.hpp"
#include "nodes/system/folders.hpp"

namespace gridmarket::nodes {
namespace {

/// A tree is checked for each new job, and this often for the items of one.
constexpr Duration kTreeTrustTime = 1min;

void remove_copies(const std::vector<std::filesystem::path>& folders) {
  for (const std::filesystem::path& folder : folders) {
    remove_tree(AT_FDCWD, folder.c_str());
  }
}

std::optional<FileTree> listing_of(const CachedTree& copy) try {
  return copy.folder.empty() ? std::nullopt
                             : std::optional(FileTree::read(copy.listing(), copy.hash));
} catch (const std::runtime_error&) {
  return std::nullopt;
}

/// Thrown when no job waits for a tree any more.
struct TreeUnwanted {};

}  // namespace

TreeCache::TreeCache(const NodeEnvironment& environment, JobBlobs& job_blobs)
    : environment_(environment), fetcher_(job_blobs) {
  std::error_code absent;
  for (const auto& buyer :
       std::filesystem::directory_iterator(environment.folder.cache(), absent)) {
    const Party party{std::strtoull(buyer.path().filename().c_str(), nullptr, 16)};
    for (const auto& folder : std::filesystem::directory_iterator(buyer, absent)) {
      CachedTree copy{folder};
      struct stat status{};
      if (stat(folder.path().c_str(), &status) == 0 && is_regular_file(copy.listing())) {
        copy.hash = hash_of(read_whole(copy.listing()));
      }
      if (const auto tree = listing_of(copy); tree && !entries_.contains({party, copy.hash})) {
        entries_[{party, copy.hash}] = {
            .copy = copy, .room = tree->room(), .last_use = in_nanoseconds(status.st_mtim)};
      } else {
        remove_copies({folder});
      }
    }
  }
}

bool TreeCache::borrow(const TreeKey& key, JobId job, BlobTransfer::Listener listener) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[key];
  ++entry.borrowers;
  if (!entry.preparing) {
    if (environment_.clock.now() > entry.trusted_until) {
      entry.trusted_by.clear();
    }
    if (entry.trusted_by.contains(job)) {
      return true;
    }
    if (busy_threads_ == pool_.threads()) {
      pool_.add_thread();
    }
    ++busy_threads_;
    entry.preparing = true;
    pool_.run([this, key] { prepare(key); });
  }
  entry.trusted_by.insert(job);
  entry.waiting.push_back(std::move(listener));
  return false;
}

std::filesystem::path TreeCache::root_of(const TreeKey& key) const {
  const std::scoped_lock lock(mutex_);
  return CachedTree{entries_.at(key).complete}.root();
}

void TreeCache::give_back(const TreeKey& key) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_.at(key);
  if (--entry.borrowers == 0 && !entry.retired.empty()) {
    pool_.run(std::bind_front(remove_copies, std::exchange(entry.retired, {})));
  }
  if (entry.borrowers == 0 && !entry.preparing && entry.copy.folder.empty()) {
    entries_.erase(key);
  }
}

void TreeCache::close() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  pool_.close();
}

void TreeCache::prepare(const TreeKey& key) {
  std::optional<CachedTree> copy;
  std::optional<TransferStatus> status;
  try {
    copy = sound_copy(key);
    status.emplace();
  } catch (const TreeUnwanted&) {
    status.reset();
  } catch (const FetchFailure& failure) {
    status = failure.status;
  } catch (const InputError& error) {
    status = {TransferState::kInvalid, error.what()};
  } catch (const std::exception& error) {
    status = {TransferState::kDiskError, error.what()};
  }
  std::unique_lock lock(mutex_);
  Entry& entry = entries_.at(key);
  if (!status && entry.borrowers > 0 && !closing_) {
    // Another job has come for it since.
    pool_.run([this, key] { prepare(key); });
    return;
  }
  --busy_threads_;
  entry.preparing = false;
  const std::vector<BlobTransfer::Listener> waiting = std::exchange(entry.waiting, {});
  if (copy) {
    entry.copy = *copy;
    entry.complete = copy->folder;
    entry.last_use = copy->checked;
    entry.trusted_until = environment_.clock.now() + kTreeTrustTime;
  } else {
    entry.trusted_by.clear();
  }
  if (entry.borrowers == 0 && entry.copy.folder.empty()) {
    entries_.erase(key);
  }
  lock.unlock();
  for (const BlobTransfer::Listener& listener : waiting) {
    if (status) {
      listener(*status);
    }
  }
}

CachedTree TreeCache::sound_copy(const TreeKey& key) {
  std::unique_lock lock(mutex_);
  CachedTree copy = entries_.at(key).copy;
  lock.unlock();
  if (const std::optional<FileTree> tree = listing_of(copy)) {
    const std::int64_t before = copy.touch();
    if (copy.is_sound(*tree)) {
      copy.checked = before;
      return copy;
    }
  }
  return build(key);
}

/// It always makes a new folder, since a job may be reading the old one.
CachedTree TreeCache::build(const TreeKey& key) {
  CachedTree copy{folder_of(key.buyer) / fmt::format("{:016x}", unpredictable_number()), key.hash};
  create_directories(copy.folder);
  FileTree tree;
  std::vector<const TreeEntry*> missing;
  try {
    fetch(key, {{key.buyer, content_blob_of(key.hash)}},
          [&](std::size_t /*place*/, const std::filesystem::path& file, bool /*is_ours*/) {
            tree = FileTree::read(file, key.hash);
            copy_file(file, copy.listing());
          });
    tree.check();
    if (const Bytes limit = environment_.settings.cache_limit; tree.room() > limit) {
      throw InputError(fmt::format("the shared files take {}, and the seller's cache_limit is {}",
                                   to_string(tree.room()), to_string(limit)));
    }
    copy.make_frame(tree);
    // Before any tree is evicted, as that may be an earlier version of this one.
    missing = fill_from_cache(key, tree, copy);
    make_room(key, copy, tree.room());
  } catch (...) {
    remove_copies({copy.folder});
    throw;
  }
  std::vector<BlobId> blobs;
  std::vector<std::vector<const TreeEntry*>> takers;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const TreeEntry* entry : missing) {
    const auto [place, is_new] = places.emplace(entry->hash.bytes, blobs.size());
    if (is_new) {
      blobs.push_back({key.buyer, content_blob_of(entry->hash)});
      takers.emplace_back();
    }
    takers[place->second].push_back(entry);
  }
  fetch(key, blobs, [&](std::size_t place, const std::filesystem::path& file, bool is_ours) {
    const TreeEntry& first = *takers[place].front();
    is_ours ? copy.move_in(file, first) : copy.copy_in(file, first);
    for (const TreeEntry* other : std::span(takers[place]).subspan(1)) {
      copy.link_or_copy(copy.path_of(first), *other);
    }
  });
  copy.date_folders(tree);
  copy.checked = copy.touch();
  return copy;
}

std::vector<const TreeEntry*> TreeCache::fill_from_cache(const TreeKey& key, const FileTree& tree,
                                                         const CachedTree& copy) const {
  std::multimap<std::int64_t, CachedTree, std::greater<>> newest;
  {
    const std::scoped_lock lock(mutex_);
    for (auto next = entries_.lower_bound({key.buyer});
         next != entries_.end() && next->first.buyer == key.buyer; ++next) {
      newest.emplace(next->second.last_use, next->second.copy);
    }
  }
  std::vector<const TreeEntry*> missing;
  for (const TreeEntry& entry : tree.entries) {
    if (entry.has_blob()) {
      missing.push_back(&entry);
    }
  }
  for (auto next = newest.begin(); next != newest.end() && !missing.empty(); ++next) {
    const CachedTree& other = next->second;
    const FileTree listed = listing_of(other).value_or(FileTree{});
    std::unordered_map<std::string_view, const TreeEntry*> held;
    for (const TreeEntry& entry : listed.entries) {
      if (entry.has_blob()) {
        held.emplace(entry.hash.bytes, &entry);
      }
    }
    std::erase_if(missing, [&](const TreeEntry* entry) {
      check_wanted(key);
      const auto same = held.find(entry->hash.bytes);
      try {
        if (same == held.end() || !other.has_sound(*same->second)) {
          return false;
        }
        copy.link_or_copy(other.path_of(*same->second), *entry);
        return true;
      } catch (const std::runtime_error&) {
        // The other tree was evicted meanwhile, so the file is fetched.
        return false;
      }
    });
  }
  return missing;
}

void TreeCache::make_room(const TreeKey& key, const CachedTree& copy, Bytes room) {
  std::unique_lock lock(mutex_);
  std::int64_t in_use = room.count;
  std::int64_t total = room.count;
  std::multimap<std::int64_t, TreeKey> oldest;
  for (const auto& [other, entry] : entries_) {
    total += other != key ? entry.room.count : 0;
    if (entry.borrowers == 0 && !entry.preparing) {
      oldest.emplace(entry.last_use, other);
    } else if (other != key) {
      in_use += entry.room.count;
    }
  }
  const std::int64_t limit = environment_.settings.cache_limit.count;
  if (in_use > limit) {
    throw std::runtime_error("the seller's cache is full of the shared files of running jobs");
  }
  std::vector<std::filesystem::path> doomed;
  for (auto next = oldest.begin(); total > limit; ++next) {
    const Entry evicted = std::move(entries_.extract(next->second).mapped());
    total -= evicted.room.count;
    doomed.push_back(evicted.copy.folder);
  }
  Entry& entry = entries_.at(key);
  if (const std::filesystem::path former = std::exchange(entry.copy, copy).folder;
      !former.empty()) {
    (former == entry.complete ? entry.retired : doomed).push_back(former);
  }
  entry.room = room;
  lock.unlock();
  remove_copies(doomed);
}

void TreeCache::fetch(const TreeKey& key, const std::vector<BlobId>& blobs,
                      decltype(ContentFetcher::Listeners::arrived) arrived) {
  const auto tell_waiting = [&](const TransferStatus& status) {
    std::unique_lock lock(mutex_);
    const std::vector<BlobTransfer::Listener> waiting = entries_.at(key).waiting;
    lock.unlock();
    for (const BlobTransfer::Listener& listener : waiting) {
      listener(status);
    }
  };
  fetcher_.fetch(blobs, {std::move(arrived), tell_waiting, [&] { check_wanted(key); }});
}

void TreeCache::check_wanted(const TreeKey& key) const {
  const std::scoped_lock lock(mutex_);
  if (closing_ || entries_.at(key).borrowers == 0) {
    throw TreeUnwanted();
  }
}

std::filesystem::path TreeCache::folder_of(Party buyer) const {
  return environment_.folder.cache() / to_string(buyer);
}

}  // namespace gridmarket::nodes
