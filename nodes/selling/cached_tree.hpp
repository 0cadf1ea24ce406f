// One shared tree on a seller's disk.
#pragma once

#include <sys/stat.h>

#include "nodes/staging/file_tree.hpp"

namespace gridmarket::nodes {

/// Nothing in it is trusted until it has been checked in this process, so it needs no syncs, and a
/// tree that was left half made is simply one with files missing. Calls throw if the disk fails.
struct CachedTree {
  /// Its time of modification is when the tree was last used.
  std::filesystem::path folder;
  ContentHash hash;
  /// A file whose status has not changed since then, on the file system's clock, had its hash.
  std::int64_t checked = 0;

  std::filesystem::path listing() const { return folder / "listing"; }
  /// What a job sees.
  std::filesystem::path root() const { return folder / "root"; }
  std::string path_of(const TreeEntry& entry) const;

  /// Marks it as used, and gives the file system's time.
  std::int64_t touch() const;
  bool has_sound(const TreeEntry& entry) const;
  /// Whether it holds just what `tree` lists, unharmed.
  bool is_sound(const FileTree& tree) const;

  /// Makes the folders, the links and the empty files.
  void make_frame(const FileTree& tree) const;
  /// Shares the disk space of `file`, another tree's, if it has the entry's mode and time.
  void link_or_copy(const std::filesystem::path& file, const TreeEntry& entry) const;
  /// Each throws InputError, and adds nothing, if the file does not have the entry's hash.
  void copy_in(const std::filesystem::path& file, const TreeEntry& entry) const;
  void move_in(const std::filesystem::path& file, const TreeEntry& entry) const;
  /// Call it last, since adding to a folder changes its time.
  void date_folders(const FileTree& tree) const;
};

}  // namespace gridmarket::nodes
