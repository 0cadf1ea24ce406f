// Copies a file or folder into the content store, and describes it as a FileTree.
#pragma once

#include <sys/stat.h>

#include <optional>

#include "nodes/staging/content_store.hpp"

namespace gridmarket::nodes {

struct TreeSource {
  enum class Links : std::uint8_t {
    /// A link that stays within the tree is kept, and any other is followed, as in an input.
    kFollowOuter,
    /// The same, but what cannot be followed or copied is left out.
    kFollowWherePossible,
    /// Every link is kept, and devices, pipes and sockets are left out.
    kKeep,
  };

  std::filesystem::path root;
  Links links = Links::kFollowOuter;
  /// Whether to take the entry at that path below the root. Unset, all are taken.
  std::function<bool(const std::filesystem::path&)> wants;
  /// What to give a link as its target, or a file as its content, in place of its own.
  std::function<std::optional<std::string>(const TreeEntry&)> replacement;
};

/// What shows that a file has not changed.
struct FileStamp {
  Bytes size;
  std::int64_t modified = 0;
  std::int64_t changed = 0;
  std::uint64_t inode = 0;

  static FileStamp of(const struct stat& status);
  /// False for a file that changed so lately that another change might leave the same times.
  bool is_settled() const;
  bool operator==(const FileStamp&) const = default;
  GRIDMARKET_FIELDS(size, modified, changed, inode)
};

struct HashedFile {
  std::string name;
  FileStamp stamp;
  ContentHash hash;

  bool operator==(const HashedFile&) const = default;
  GRIDMARKET_FIELDS(name, stamp, hash)
};

struct TreeScan {
  ContentHash tree;
  Bytes room;
  std::vector<HashedFile> files;

  bool operator==(const TreeScan&) const = default;
  GRIDMARKET_FIELDS(tree, room, files)
};

/// Reads only the files that have changed since `former`, and leaves out the folder `never`. All is
/// durable when it returns. Throws InputError, with the file, for one that cannot be read or that
/// changes meanwhile, and for a limit. `heartbeat` is called often, and may throw.
TreeScan scan_tree(const TreeSource& source, const TreeScan& former,
                   const std::filesystem::path& never, ContentStore& store,
                   const std::function<void()>& heartbeat);

}  // namespace gridmarket::nodes
