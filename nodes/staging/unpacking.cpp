#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <set>
#include <unordered_map>

#include "nodes/identity/digest.hpp"
#include "nodes/staging/archive_rules.hpp"
#include "nodes/staging/packing.hpp"
#include "nodes/staging/wildcards.hpp"
#include "nodes/system/files.hpp"

namespace gridmarket::nodes {
namespace {

/// Files are unpacked in a hidden folder on the file system where they will stay. Its name is the
/// same after a crash, and cannot be guessed without seeing the archive.
std::string hidden_name(const std::filesystem::path& archive, std::string_view stage) {
  struct stat status{};
  or_throw(stat(archive.c_str(), &status), archive.c_str());
  const Digest digest = digest_of(fmt::format("{} {} {}.{}", stage, status.st_ino,
                                              status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
  return fmt::format("{}{:02x}", kHiddenFolderPrefix, fmt::join(std::span(digest).first(8), ""));
}

/// A folder for files that are still being written. It replaces one that a crash has left.
class StagingFolder {
 public:
  explicit StagingFolder(std::filesystem::path path) : path_(std::move(path)) {
    remove_all(path_);
    or_throw(mkdir(path_.c_str(), S_IRWXU), path_.parent_path().c_str());
  }
  ~StagingFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Yields the entries that keep the rules, and throws at one that does not.
class TarReader {
 public:
  struct Item {
    std::filesystem::path name;
    mode_t type = 0;
    mode_t mode = 0;
    timespec modified{};
    std::filesystem::path target;
  };

  TarReader(const std::filesystem::path& file, const Unpacking& how)
      : tally(how.limits), file_(open_to_read(file)), how_(how) {
    expect(archive_read_support_format_tar(tar_.get()) == ARCHIVE_OK &&
           archive_read_open_fd(tar_.get(), file_.get(), kCopyBytes) == ARCHIVE_OK);
  }

  template <class Visit>
  void each_item(Visit visit) {
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(tar_.get(), &entry)) != ARCHIVE_EOF;) {
      expect(status == ARCHIVE_OK && archive_entry_pathname(entry) != nullptr);
      const std::filesystem::path name = confined(archive_entry_pathname(entry));
      try {
        visit(checked(entry, name));
      } catch (const InputError& error) {
        throw error.at(name.string());
      }
    }
  }

  /// Of the item that is being visited.
  void copy_content(int file) {
    buffer_.resize(kCopyBytes);
    while (const auto count = archive_read_data(tar_.get(), buffer_.data(), buffer_.size())) {
      expect(count > 0);
      write_whole(file, std::string_view(buffer_).substr(0, count));
    }
  }

  ArchiveTally tally;

 private:
  Item checked(archive_entry* entry, const std::filesystem::path& name) {
    // A sparse file's holes would take the disk without having to be sent.
    const bool plain =
        archive_entry_hardlink(entry) == nullptr && archive_entry_sparse_count(entry) == 0;
    Item item{name,
              plain ? archive_entry_filetype(entry) : 0,
              archive_entry_perm(entry),
              {archive_entry_mtime(entry), archive_entry_mtime_nsec(entry)}};
    if (!is_wanted(name, item.type == AE_IFDIR)) {
      throw InputError("this was not asked for");
    }
    tally.add(Bytes{archive_entry_size(entry)});
    if (const char* target = archive_entry_symlink(entry);
        item.type == AE_IFLNK && target != nullptr) {
      item.target = target;
      if ((how_.is_result && !how_.keeps_links) || !stays_within(name, item.target)) {
        throw InputError("the link may lead out of its folder");
      }
    } else if (item.type != AE_IFDIR && item.type != AE_IFREG) {
      throw special_file_error();
    }
    return item;
  }

  /// The folders that lead to a wanted path come with it.
  bool is_wanted(const std::filesystem::path& name, bool is_folder) const {
    const auto covers = [&](const std::string& path) {
      const std::filesystem::path wanted = confined(path);
      const auto [pattern, part] = std::ranges::mismatch(wanted, name, name_matches);
      return pattern == wanted.end() || (is_folder && part == name.end());
    };
    return !how_.only || std::ranges::any_of(*how_.only, covers);
  }

  void expect(bool succeeded) const {
    if (!succeeded) {
      const char* reason = archive_error_string(tar_.get());
      throw InputError(reason != nullptr ? reason : "no name").at("the archive is damaged");
    }
  }

  Descriptor file_;
  const Unpacking& how_;
  std::string buffer_;
  std::unique_ptr<archive, decltype(&archive_read_free)> tar_{archive_read_new(),
                                                              archive_read_free};
};

InputError name_clash_error() {
  return InputError("the name is too long, or clashes with another");
}

/// Checks a call that creates a file. A clash of names is the archive's fault, and the rest the
/// disk's.
int created(int result) {
  if (result < 0 && (errno == EEXIST || errno == EISDIR || errno == ENAMETOOLONG)) {
    throw name_clash_error();
  }
  return or_throw(result, "unpacking files");
}

/// Returns whether it had to be made. A link to a folder does not count as one.
bool make_real_folder(const std::filesystem::path& folder, mode_t mode = ACCESSPERMS) {
  std::error_code missing;
  if (is_directory(symlink_status(folder, missing))) {
    return false;
  }
  created(mkdir(folder.c_str(), mode));
  return true;
}

/// What is private stays private. Others may write what they may read, as far as the umask allows.
mode_t mode_for(const TarReader::Item& item) {
  const mode_t mode = (item.mode & ACCESSPERMS) | (item.type == AE_IFDIR ? S_IRWXU : S_IRUSR);
  return (mode & S_IWUSR) == 0 ? mode : mode | (mode & (S_IRGRP | S_IROTH)) >> 1;
}

/// Passes through no link, so nothing is ever written through one.
void extract_item(TarReader& reader, const TarReader::Item& item, std::filesystem::path root) {
  const std::filesystem::path path = root / item.name;
  for (const std::filesystem::path& part : item.name.parent_path()) {
    root /= part;
    if (make_real_folder(root)) {
      reader.tally.add(Bytes{0});
    }
  }
  if (item.type == AE_IFDIR) {
    make_real_folder(path, mode_for(item));
  } else if (item.type == AE_IFLNK) {
    created(symlink(item.target.c_str(), path.c_str()));
  } else {
    const Descriptor file(
        created(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_for(item))));
    reader.copy_content(file.get());
  }
}

/// Follows links. Nothing if there is no such file.
std::optional<struct stat> status_of(const std::filesystem::path& path) {
  struct stat status{};
  const int result = stat(path.c_str(), &status);
  if (result != 0 && (errno == ENOENT || errno == ENOTDIR)) {
    return std::nullopt;
  }
  or_throw(result, path.c_str());
  return status;
}

Time time_of(const timespec& time) {
  return Time{std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000)};
}

void set_modified(const std::filesystem::path& path, const timespec& time) {
  const std::array times{timespec{0, UTIME_OMIT}, time};
  or_throw(utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW), "dating a file");
}

/// The seller's clock may be wrong, and `make` compares times, so all of a result is dated `now`.
/// Only an input that comes back untouched keeps its time.
timespec date_of_result(const TarReader::Item& item, const Unpacking& how, const timespec& now) {
  const auto old = status_of(how.folder / item.name);
  const bool untouched = old && old->st_mtim.tv_sec == item.modified.tv_sec &&
                         old->st_mtim.tv_nsec == item.modified.tv_nsec;
  return untouched ? item.modified : now;
}

void sync_tree(const std::filesystem::path& root, std::int64_t entries) {
  if (entries > kMostSingleSyncs) {
    sync_file_system(root);
    return;
  }
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (!entry.is_symlink()) {
      sync_path(entry.path());
    }
  }
}

/// Where writing to `place` would write: the owner's links are followed, dangling ones too.
std::filesystem::path behind_links(std::filesystem::path place) {
  for (int links = 0; links < 40 && is_symlink(place); ++links) {
    place = place.parent_path() / read_symlink(place);
  }
  return place;
}

/// Whether the owner named this path, or one below it. Only on such a path is a link followed, so
/// that a seller cannot write through a link that it happens to find inside an output folder.
bool is_named(const std::filesystem::path& name, const Unpacking& how) {
  const auto leads_to = [&](const std::string& wanted) {
    return is_within(confined(wanted), name);
  };
  return how.only && std::ranges::any_of(*how.only, leads_to);
}

bool have_same_bytes(const std::filesystem::path& one, const std::filesystem::path& other) {
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  using Reader = std::istreambuf_iterator<char>;
  return first && second && std::equal(Reader(first), Reader(), Reader(second), Reader());
}

/// Whether `place` has all that `entry` has, as when an input comes back untouched.
bool is_there_already(const std::filesystem::path& entry, const std::filesystem::path& place) {
  const auto old = status_of(place);
  if (is_symlink(entry)) {
    return is_symlink(place) && read_symlink(entry) == read_symlink(place);
  }
  if (!old) {
    return false;
  }
  const struct stat fresh = status_of(entry).value();
  if (S_ISDIR(fresh.st_mode)) {
    return S_ISDIR(old->st_mode) &&
           std::ranges::all_of(std::filesystem::directory_iterator(entry), [&](const auto& inner) {
             return is_there_already(inner, place / inner.path().filename());
           });
  }
  const mode_t compared = S_IFMT | S_IXUSR;
  return (old->st_mode & compared) == (fresh.st_mode & compared) && old->st_size == fresh.st_size &&
         time_of(old->st_mtim) == time_of(fresh.st_mtim) && have_same_bytes(entry, place);
}

/// A link within an output comes back as a copy of its target. Where the owner has that link, and
/// the copy still equals the returned target, this turns the copy back into the link.
void restore_links(const std::filesystem::path& whole, const std::filesystem::path& folder,
                   const Unpacking& how) {
  const std::vector<std::filesystem::path> entries(
      std::filesystem::directory_iterator(whole / folder), {});
  for (const std::filesystem::path& entry : entries) {
    const std::filesystem::path name = folder / entry.filename();
    const std::filesystem::path place = how.folder / name;
    if (is_symlink(entry)) {
      continue;
    }
    if (is_symlink(place) && !is_named(name, how)) {
      const std::filesystem::path link = read_symlink(place);
      const std::filesystem::path target = (folder / link).lexically_normal();
      if (stays_within(name, link) && !is_within(target, name) && !is_symlink(whole / target) &&
          is_there_already(entry, whole / target) && is_there_already(whole / target, entry)) {
        remove_all(entry);
        create_symlink(link, entry);
      }
    } else if (is_directory(entry) && is_directory(place)) {
      restore_links(whole, name, how);
    }
  }
}

/// Whether each entry under `whole / folder` is new in its place, or may replace or join what is
/// there.
bool fits_into(const std::filesystem::path& whole, const std::filesystem::path& folder,
               const Unpacking& how, Time unchanged_since) {
  return std::ranges::all_of(
      std::filesystem::directory_iterator(whole / folder), [&](const auto& entry) {
        const std::filesystem::path name = folder / entry.path().filename();
        const std::filesystem::path place = how.folder / name;
        const bool is_folder = is_directory(entry.symlink_status());
        if (is_folder && is_symlink(place) && !is_named(name, how)) {
          return is_there_already(entry, place);
        }
        const auto old = status_of(place);
        if (!old) {
          return true;
        }
        const Time changed = time_of(old->st_ctim);
        if (is_folder) {
          // Adding to a folder sets both its times. Moving one here sets just one, and its files
          // are then not those that the job was submitted over.
          const bool moved = changed > unchanged_since && changed != time_of(old->st_mtim);
          return S_ISDIR(old->st_mode) &&
                 fits_into(whole, name, how, moved ? Time{} : unchanged_since);
        }
        return (S_ISREG(old->st_mode) && changed <= unchanged_since) ||
               is_there_already(entry, place);
      });
}

/// Whoever could not read the file at `place` cannot read its replacement either.
void keep_private(const std::filesystem::path& fresh, const std::filesystem::path& place) {
  if (const auto old = status_of(place); old && !is_symlink(fresh)) {
    const mode_t barred = ((old->st_mode & S_IRGRP) == 0 ? S_IRWXG : 0) |
                          ((old->st_mode & S_IROTH) == 0 ? S_IRWXO : 0);
    permissions(fresh, static_cast<std::filesystem::perms>(barred),
                std::filesystem::perm_options::remove);
  }
}

/// Replaces `place` in one step, even on another file system.
void move_entry(const std::filesystem::path& entry, const std::filesystem::path& place) {
  std::error_code error;
  rename(entry, place, error);
  if (error == std::errc::cross_device_link) {
    const std::string name = fmt::format("{}{:x}", kHiddenFolderPrefix, hash_value(entry));
    const StagingFolder beside(place.parent_path() / name);
    copy(entry, beside.path() / "copy", std::filesystem::copy_options::recursive);
    rename(beside.path() / "copy", place);
    sync_file_system(place);
    remove_all(entry);
  } else if (error) {
    throw std::system_error(error, place.string());
  }
}

/// Moves what is under `whole / folder` to the same path beside `whole`.
void move_contents(const std::filesystem::path& whole, const std::filesystem::path& folder,
                   const Unpacking& how) {
  for (const auto& entry : std::filesystem::directory_iterator(whole / folder)) {
    const std::filesystem::path name = folder / entry.path().filename();
    std::filesystem::path place = whole.parent_path() / name;
    if (is_named(name, how)) {
      place = behind_links(place);
    }
    if (is_directory(symlink_status(place))) {
      move_contents(whole, name, how);
    } else if (!is_there_already(entry, place)) {
      keep_private(entry, place);
      move_entry(entry, place);
    }
  }
  if (how.is_result) {
    sync_path(whole.parent_path() / folder);
  }
}

void make_destination(const std::filesystem::path& folder, bool durable) {
  if (is_directory(folder)) {
    return;
  }
  const std::filesystem::path parent = absolute(folder).parent_path();
  make_destination(parent, durable);
  create_directory(folder);
  if (durable) {
    sync_path(parent);
  }
}

void extract_whole(const std::filesystem::path& archive, const Unpacking& how,
                   const std::filesystem::path& whole) {
  make_destination(how.folder, how.is_result);
  const StagingFolder staging(how.folder / hidden_name(archive, "growing"));
  const timespec now = status_of(staging.path()).value().st_mtim;
  std::vector<TarReader::Item> folders;
  TarReader reader(archive, how);
  reader.each_item([&](const TarReader::Item& item) {
    extract_item(reader, item, staging.path());
    if (item.type != AE_IFDIR) {
      set_modified(staging.path() / item.name,
                   how.is_result ? date_of_result(item, how, now) : item.modified);
    } else if (!how.is_result) {
      folders.push_back(item);
    }
  });
  // Last, since adding to a folder changes its time.
  for (const TarReader::Item& folder : folders) {
    set_modified(staging.path() / folder.name, folder.modified);
  }
  if (how.is_result) {
    sync_tree(staging.path(), reader.tally.entries());
  }
  rename(staging.path(), whole);
}

std::filesystem::path aside_folder(const Unpacking& how, int number) {
  return how.aside.value().string() + (number == 1 ? "" : fmt::format("-{}", number));
}

/// The hidden folder in which the archive's files are, or will be, whole. Its parent takes them.
std::filesystem::path whole_folder(const std::filesystem::path& archive, const Unpacking& how) {
  const std::string name = hidden_name(archive, "whole");
  for (int number = 1; how.aside && exists(aside_folder(how, number)); ++number) {
    if (exists(aside_folder(how, number) / name)) {
      return aside_folder(how, number) / name;
    }
  }
  return how.folder / name;
}

/// Commands with no node all number their jobs from 1, so the folder is claimed by making it.
std::filesystem::path make_aside_folder(const Unpacking& how) {
  int number = 1;
  while (mkdir(aside_folder(how, number).c_str(), ACCESSPERMS) != 0) {
    or_throw(errno == EEXIST ? 0 : -1, "making a folder for the outputs");
    ++number;
  }
  sync_path(how.aside.value().parent_path());
  return aside_folder(how, number);
}

/// Goes on from where a crash has left it. Returns the hidden folder, for the caller to remove.
std::filesystem::path place_files(const std::filesystem::path& archive, const Unpacking& how) {
  std::filesystem::path whole = whole_folder(archive, how);
  if (!exists(whole)) {
    extract_whole(archive, how, whole);
  }
  const bool is_aside = whole != how.folder / whole.filename();
  if (!is_aside && how.is_result) {
    restore_links(whole, {}, how);
  }
  if (!is_aside && (how.always_aside || !fits_into(whole, {}, how, how.unchanged_since))) {
    if (!how.aside) {
      remove_all(whole);
      throw InputError("a file is in the way").at(how.folder.string());
    }
    const std::filesystem::path moved = make_aside_folder(how) / whole.filename();
    rename(std::exchange(whole, moved), moved);
  }
  move_contents(whole, {}, how);
  return whole;
}

Time latest_change_under(const std::filesystem::path& path) {
  using std::filesystem::directory_options;
  Time latest{};
  std::set<std::pair<dev_t, ino_t>> seen;
  // Returns whether it is a folder to look into. Links may lead to one folder many times.
  const auto visit = [&](const std::filesystem::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) == 0) {
      latest = std::max(latest, time_of(status.st_ctim));
    }
    return S_ISDIR(status.st_mode) && seen.emplace(status.st_dev, status.st_ino).second;
  };
  if (visit(path)) {
    std::filesystem::recursive_directory_iterator entry(
        path,
        directory_options::follow_directory_symlink | directory_options::skip_permission_denied);
    for (; entry != end(entry); ++entry) {
      if (!visit(entry->path())) {
        entry.disable_recursion_pending();
      }
    }
  }
  return latest;
}

/// Of all the paths below `folder` that match the parts from `next` on.
Time latest_change_of_matches(std::filesystem::path::iterator next,
                              std::filesystem::path::iterator end, std::filesystem::path folder) {
  for (; next != end && !has_wildcard(next->native()); ++next) {
    folder /= *next;
  }
  if (next == end) {
    return latest_change_under(folder);
  }
  Time latest{};
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (name_matches(*next, entry.path().filename())) {
      latest = std::max(latest, latest_change_of_matches(std::next(next), end, entry));
    }
  }
  return latest;
}

}  // namespace

Time latest_change(const std::filesystem::path& path) {
  return latest_change_of_matches(path.begin(), path.end(), {});
}

std::vector<std::filesystem::path> names_in_archive(const std::filesystem::path& archive,
                                                    const Unpacking& how) {
  std::vector<std::filesystem::path> names;
  TarReader(archive, how).each_item([&](const TarReader::Item& item) {
    names.push_back(item.name);
  });
  return names;
}

void check_archive(const std::filesystem::path& archive, const Unpacking& how) {
  TarReader reader(archive, how);
  // By the hash of each path, whether it is a folder: a million long paths would fill the memory.
  std::unordered_map<std::size_t, bool> folders;
  reader.each_item([&](const TarReader::Item& item) {
    std::filesystem::path path;
    for (const std::filesystem::path& part : item.name) {
      const bool on_the_way = (path /= part) != item.name;
      const bool is_folder = on_the_way || item.type == AE_IFDIR;
      const auto [known, is_new] = folders.try_emplace(hash_value(path), is_folder);
      if (part.native().size() > NAME_MAX || (!is_new && !(is_folder && known->second))) {
        throw name_clash_error();
      }
      if (is_new && on_the_way) {
        reader.tally.add(Bytes{0});
      }
    }
  });
}

std::filesystem::path unpack_archive(const std::filesystem::path& archive, const Unpacking& how) {
  const std::filesystem::path whole = place_files(archive, how);
  remove_all(whole);
  return whole.parent_path();
}

void consume_archive(const std::filesystem::path& archive, const Unpacking& how,
                     const std::function<void(const std::filesystem::path&)>& placed) {
  const std::filesystem::path spent = archive.string() + ".spent";
  if (exists(archive)) {
    const std::filesystem::path whole = place_files(archive, how);
    if (placed) {
      placed(whole.parent_path());
    }
    rename(archive, spent);
  }
  if (exists(spent)) {
    remove_all(whole_folder(spent, how));
    remove(spent);
  }
}

}  // namespace gridmarket::nodes
