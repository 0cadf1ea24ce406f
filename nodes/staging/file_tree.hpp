// A shared file or folder, described by the hashes of its files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "nodes/staging/packing.hpp"

namespace gridmarket::nodes {

/// SHA-256, as 32 bytes.
struct ContentHash {
  std::string bytes;

  std::string hex() const;
  auto operator<=>(const ContentHash&) const = default;
  GRIDMARKET_FIELDS(bytes)
};

ContentHash hash_of(std::string_view bytes);
/// Reads an open file to its end, and shows each piece to `visit`.
ContentHash hash_file(int file, const std::function<void(std::string_view)>& visit);
/// The number of the blob that holds this content. Both sides work it out from the hash.
std::uint64_t content_blob_of(const ContentHash& hash);

struct TreeEntry {
  enum class Type : std::uint8_t { kFile, kFolder, kLink };

  /// Its path below the root, or empty for the root.
  std::string name;
  Type type = Type::kFile;
  std::uint32_t mode = 0;
  Bytes size;
  /// In nanoseconds. Python goes by it to tell whether a compiled module is current.
  std::int64_t modified = 0;
  ContentHash hash;
  std::string target;

  /// An empty file needs no blob.
  bool has_blob() const { return type == Type::kFile && size.count > 0; }
  GRIDMARKET_FIELDS(name, type, mode, size, modified, hash, target)
};

/// The most bytes of an encoded FileTree.
inline constexpr std::size_t kLargestFileTree = 256 << 20;

/// It travels as a blob of content itself, and so is known by its hash.
struct FileTree {
  /// The root comes first, and a folder before what it holds.
  std::vector<TreeEntry> entries;

  /// Throws InputError if the file is absent, or has another hash.
  static FileTree read(const std::filesystem::path& file, const ContentHash& hash);
  /// Throws InputError for an entry that could lead out of the root, or for a limit.
  void check() const;
  /// About what it takes on a disk.
  Bytes room() const;

  GRIDMARKET_RECORD(tag(1, entries))
};

}  // namespace gridmarket::nodes
