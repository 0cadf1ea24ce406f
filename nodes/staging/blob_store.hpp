// The blobs that a node holds: its own, and those that it has fetched.
#pragma once

#include <filesystem>
#include <vector>

#include "market/values/ids.hpp"
#include "nodes/staging/packing.hpp"

namespace gridmarket::nodes {

/// A blob is a tar archive of inputs or outputs. Its ID names its owner, so that no member can pass
/// a blob off as another's.
struct BlobId {
  Party owner{};
  /// Never 0.
  std::uint64_t number = 0;

  /// Whether it is no archive, but the bytes of one shared file: see `content_blob_of`.
  bool is_content() const { return (number & kContentMask) == kContentMark; }
  static constexpr std::uint64_t kContentMark = std::uint64_t{1} << 63;
  static constexpr std::uint64_t kContentMask = kContentMark | 3U;

  auto operator<=>(const BlobId&) const = default;
  GRIDMARKET_FIELDS(owner, number)
};

/// A folder with one archive for each blob. A blob is whole and durable, or absent.
/// Any thread may call it.
class BlobStore {
 public:
  /// Clears away what a crash left unfinished.
  BlobStore(std::filesystem::path folder, Party self);

  /// Copies the items into a new blob of our own. Throws as pack_archive() does.
  BlobId pack(std::span<const ArchiveItem> items, const ArchiveLimits& limits = {},
              const std::function<void()>& heartbeat = {}) const;
  /// The same for several blobs, with the odd numbers from `first` on. If it throws, none is left.
  void pack_each(std::uint64_t first, std::span<const std::vector<ArchiveItem>> contents,
                 const std::function<void()>& heartbeat) const;
  /// A number for a packed blob that no other has.
  static std::uint64_t new_number();
  std::filesystem::path unpack(BlobId blob, const Unpacking& how) const;

  bool contains(BlobId blob) const;
  Bytes size(BlobId blob) const;
  std::vector<BlobId> list() const;
  void remove(BlobId blob) const;

  Party self() const { return self_; }
  const std::filesystem::path& folder() const { return folder_; }
  /// Holds our own blobs of content, which `list` leaves out. It is made when first needed.
  std::filesystem::path content_folder() const { return folder_ / "content"; }
  std::filesystem::path file(BlobId blob) const;

 private:
  std::filesystem::path folder_;
  Party self_;
};

}  // namespace gridmarket::nodes
