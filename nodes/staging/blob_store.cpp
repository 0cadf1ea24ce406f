#include "nodes/staging/blob_store.hpp"

#include <fmt/core.h>

#include <charconv>

#include "nodes/identity/digest.hpp"
#include "nodes/system/files.hpp"
#include "nodes/system/temporary_file.hpp"

namespace gridmarket::nodes {
namespace {

/// The inverse of BlobStore::file.
BlobId blob_named(const std::string& stem) {
  const char* end = stem.data() + stem.size();
  std::uint64_t owner = 0;
  std::uint64_t number = 0;
  const char* dash = std::from_chars(stem.data(), end, owner, 16).ptr;
  std::from_chars(std::min(dash + 1, end), end, number, 16);
  return {Party{owner}, number};
}

}  // namespace

BlobStore::BlobStore(std::filesystem::path folder, Party self)
    : folder_(std::move(folder)), self_(self) {
  create_directories(folder_);
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (TemporaryFile::is_unfinished(entry)) {
      std::filesystem::remove(entry);
    }
  }
}

BlobId BlobStore::pack(std::span<const ArchiveItem> items, const ArchiveLimits& limits,
                       const std::function<void()>& heartbeat) const {
  const BlobId blob{self_, new_number()};
  TemporaryFile unfinished(file(blob));
  pack_archive(items, unfinished.descriptor(), limits, heartbeat);
  unfinished.publish();
  return blob;
}

void BlobStore::pack_each(std::uint64_t first, std::span<const std::vector<ArchiveItem>> contents,
                          const std::function<void()>& heartbeat) const {
  std::uint64_t next = first;
  try {
    for (const std::vector<ArchiveItem>& items : contents) {
      TemporaryFile unfinished(file({self_, next}));
      pack_archive(items, unfinished.descriptor(), {}, heartbeat);
      contents.size() == 1 ? unfinished.publish() : unfinished.publish_unsynced();
      next += 2;
    }
    if (contents.size() > 1) {
      sync_file_system(folder_);
    }
  } catch (const std::exception&) {
    for (; first != next; first += 2) {
      remove({self_, first});
    }
    throw;
  }
}

std::uint64_t BlobStore::new_number() {
  return unpredictable_number() | 1U;
}

std::filesystem::path BlobStore::unpack(BlobId blob, const Unpacking& how) const {
  return unpack_archive(file(blob), how);
}

bool BlobStore::contains(BlobId blob) const {
  std::error_code unreadable;
  return exists(file(blob), unreadable);
}

Bytes BlobStore::size(BlobId blob) const {
  return {static_cast<std::int64_t>(file_size(file(blob)))};
}

std::vector<BlobId> BlobStore::list() const {
  std::vector<BlobId> blobs;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const BlobId blob = blob_named(entry.path().stem());
    if (entry.path() == file(blob)) {
      blobs.push_back(blob);
    }
  }
  return blobs;
}

void BlobStore::remove(BlobId blob) const {
  std::filesystem::remove(file(blob));
}

std::filesystem::path BlobStore::file(BlobId blob) const {
  if (blob.owner == self_ && blob.is_content()) {
    return content_folder() / fmt::format("{:016x}", blob.number);
  }
  return folder_ / fmt::format("{}-{:016x}.tar", to_string(blob.owner), blob.number);
}

}  // namespace gridmarket::nodes
