#include "nodes/selling/cached_tree.hpp"

#include <fcntl.h>

#include "market/input_error.hpp"
#include "nodes/system/files.hpp"
#include "nodes/system/temporary_file.hpp"

namespace gridmarket::nodes {
namespace {

/// A job may run as any user, so all may read a file, and run it if its owner may.
mode_t cached_mode(const TreeEntry& entry) {
  const bool runs = entry.type == TreeEntry::Type::kFolder || (entry.mode & S_IXUSR) != 0;
  const bool writable = entry.type == TreeEntry::Type::kFolder || (entry.mode & S_IWUSR) != 0;
  return (runs ? 0555 : 0444) | (writable ? S_IWUSR : 0);
}

void apply_mode_and_time(const std::string& path, const TreeEntry& entry) {
  const std::chrono::nanoseconds time(entry.modified);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const std::array times{timespec{0, UTIME_OMIT},
                         timespec{seconds.count(), (time - seconds).count()}};
  or_throw(chmod(path.c_str(), cached_mode(entry)), path.c_str());
  or_throw(utimensat(AT_FDCWD, path.c_str(), times.data(), 0), path.c_str());
}

bool has_mode_of(const TreeEntry& entry, const struct stat& status) {
  const mode_t type = entry.type == TreeEntry::Type::kFolder ? S_IFDIR : S_IFREG;
  return status.st_mode == (type | cached_mode(entry));
}

bool has_content_of(
    const TreeEntry& entry, const std::filesystem::path& file,
    const std::function<void(std::string_view)>& visit = [](std::string_view) {}) {
  return std::cmp_equal(file_size(file), entry.size.count) &&
         hash_file(open_to_read(file).get(), visit) == entry.hash;
}

InputError wrong_content(const TreeEntry& entry) {
  return InputError("the shared file '" + entry.name +
                    "' does not match its hash; submit the job again");
}

/// `changed` is set if the entry is a folder whose names may have changed.
bool is_entry_sound(const CachedTree& tree, const TreeEntry& entry, bool& changed) {
  const std::string path = tree.path_of(entry);
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) {
    return false;
  }
  const bool untouched = in_nanoseconds(status.st_ctim) < tree.checked;
  if (entry.type == TreeEntry::Type::kLink) {
    return S_ISLNK(status.st_mode) &&
           (untouched || std::filesystem::read_symlink(path) == entry.target);
  }
  if (entry.type == TreeEntry::Type::kFolder) {
    changed |= !untouched;
    return has_mode_of(entry, status);
  }
  return has_mode_of(entry, status) && status.st_size == entry.size.count &&
         (untouched || !entry.has_blob() || has_content_of(entry, path));
}

}  // namespace

std::string CachedTree::path_of(const TreeEntry& entry) const {
  return folder.native() + (entry.name.empty() ? "/root" : "/root/") + entry.name;
}

std::int64_t CachedTree::touch() const {
  struct stat status{};
  or_throw(utimensat(AT_FDCWD, folder.c_str(), nullptr, 0), folder.c_str());
  or_throw(stat(folder.c_str(), &status), folder.c_str());
  return in_nanoseconds(status.st_ctim);
}

bool CachedTree::has_sound(const TreeEntry& entry) const {
  bool changed = false;
  return is_entry_sound(*this, entry, changed);
}

bool CachedTree::is_sound(const FileTree& tree) const {
  bool changed = false;
  using Walk = std::filesystem::recursive_directory_iterator;
  return std::ranges::all_of(
             tree.entries,
             [&](const TreeEntry& entry) { return is_entry_sound(*this, entry, changed); }) &&
         (!changed || std::distance(Walk(root()), Walk()) + 1 == std::ssize(tree.entries));
}

void CachedTree::make_frame(const FileTree& tree) const {
  for (const TreeEntry& entry : tree.entries) {
    const std::string path = path_of(entry);
    if (entry.type == TreeEntry::Type::kFolder) {
      or_throw(mkdir(path.c_str(), S_IRWXU), path.c_str());
    } else if (entry.type == TreeEntry::Type::kLink) {
      or_throw(symlink(entry.target.c_str(), path.c_str()), path.c_str());
    } else if (!entry.has_blob()) {
      or_throw(mknod(path.c_str(), S_IFREG | S_IRUSR, 0), path.c_str());
      apply_mode_and_time(path, entry);
    }
  }
}

void CachedTree::link_or_copy(const std::filesystem::path& file, const TreeEntry& entry) const {
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0 || !has_mode_of(entry, status) ||
      status.st_size != entry.size.count || in_nanoseconds(status.st_mtim) != entry.modified ||
      link(file.c_str(), path_of(entry).c_str()) != 0) {
    copy_in(file, entry);
  }
}

void CachedTree::copy_in(const std::filesystem::path& file, const TreeEntry& entry) const {
  TemporaryFile copy(folder / "new");
  if (!has_content_of(entry, file, std::bind_front(write_whole, copy.descriptor()))) {
    throw wrong_content(entry);
  }
  copy.retarget(path_of(entry));
  copy.publish_unsynced();
  apply_mode_and_time(path_of(entry), entry);
}

void CachedTree::move_in(const std::filesystem::path& file, const TreeEntry& entry) const {
  if (!has_content_of(entry, file)) {
    throw wrong_content(entry);
  }
  std::filesystem::rename(file, path_of(entry));
  apply_mode_and_time(path_of(entry), entry);
}

void CachedTree::date_folders(const FileTree& tree) const {
  for (const TreeEntry& entry : tree.entries) {
    if (entry.type == TreeEntry::Type::kFolder) {
      apply_mode_and_time(path_of(entry), entry);
    }
  }
}

}  // namespace gridmarket::nodes
