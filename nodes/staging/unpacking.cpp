#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "nodes/identity/digest.hpp"
#include "nodes/staging/files.hpp"
#include "nodes/staging/packing.hpp"
#include "nodes/staging/parcel_rules.hpp"

namespace gridmarket::nodes {
namespace {

/// With more entries than this, one sync of the file system is quicker than one of each entry.
constexpr std::int64_t kMostSingleSyncs = 100;

/// The name of a hidden folder where an archive's files are out of sight, on the file system where
/// they will stay. It is the same after a crash, and no one who cannot see the archive can guess
/// it.
std::string hidden_name(const std::filesystem::path& archive, std::string_view stage) {
  struct stat status{};
  or_throw(stat(archive.c_str(), &status), archive.c_str());
  const Digest digest = digest_of(fmt::format("{} {} {}.{}", stage, status.st_ino,
                                              status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
  return fmt::format(".gridmarket-{:02x}", fmt::join(std::span(digest).first(8), ""));
}

/// Where files grow. It replaces what a crash has left of an earlier one.
class Nursery {
 public:
  explicit Nursery(std::filesystem::path path) : path_(std::move(path)) {
    remove_all(path_);
    or_throw(mkdir(path_.c_str(), S_IRWXU), path_.parent_path().c_str());
  }
  ~Nursery() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  Nursery(const Nursery&) = delete;
  Nursery& operator=(const Nursery&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Extracts into an empty folder.
class TarReader {
 public:
  TarReader(const std::filesystem::path& file, std::filesystem::path root, const Unpacking& how)
      : file_(open_to_read(file)), root_(std::move(root)), how_(how), tally_(how.limits) {
    expect(archive_read_support_format_tar(tar_.get()) == ARCHIVE_OK &&
           archive_read_open_fd(tar_.get(), file_.get(), kCopyBytes) == ARCHIVE_OK);
  }

  /// Returns the number of entries.
  std::int64_t extract_all() {
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(tar_.get(), &entry)) != ARCHIVE_EOF;) {
      expect(status == ARCHIVE_OK && archive_entry_pathname(entry) != nullptr);
      const std::filesystem::path name = confined(archive_entry_pathname(entry));
      try {
        extract(entry, name);
      } catch (const InputError& error) {
        throw error.at(name.string());
      }
    }
    return tally_.entries();
  }

 private:
  void extract(archive_entry* entry, const std::filesystem::path& name) {
    const mode_t type =
        archive_entry_hardlink(entry) == nullptr ? archive_entry_filetype(entry) : 0;
    check_wanted(name, type == AE_IFDIR);
    tally_.add(Bytes{archive_entry_size(entry)});
    const char* target = archive_entry_symlink(entry);
    make_folders(name.parent_path());
    if (type == AE_IFDIR) {
      make_folder(root_ / name);
    } else if (type == AE_IFREG) {
      write_file(root_ / name, (archive_entry_perm(entry) & S_IXUSR) != 0);
    } else if (type == AE_IFLNK && target != nullptr) {
      check_link(name, target);
      created(symlink(target, (root_ / name).c_str()));
    } else {
      throw special_file_error();
    }
  }

  /// The folders that lead to a wanted path come with it.
  void check_wanted(const std::filesystem::path& name, bool is_folder) const {
    const auto covers = [&](const std::string& path) {
      const std::filesystem::path wanted = confined(path);
      return is_within(name, wanted) || (is_folder && is_within(wanted, name));
    };
    if (how_.only && std::ranges::none_of(*how_.only, covers)) {
      throw InputError("this was not asked for");
    }
  }

  /// Passes through no link, so nothing is ever written through one.
  void make_folders(const std::filesystem::path& name) {
    std::filesystem::path folder = root_;
    for (const std::filesystem::path& part : name) {
      folder /= part;
      if (make_folder(folder)) {
        tally_.add(Bytes{0});
      }
    }
  }

  /// Whether it is new.
  static bool make_folder(const std::filesystem::path& folder) {
    std::error_code missing;
    if (is_directory(symlink_status(folder, missing))) {
      return false;
    }
    created(mkdir(folder.c_str(), ACCESSPERMS));
    return true;
  }

  void write_file(const std::filesystem::path& path, bool executable) {
    const mode_t mode = executable ? ACCESSPERMS : DEFFILEMODE;
    const Descriptor file(
        created(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)));
    while (const auto count = archive_read_data(tar_.get(), buffer_.data(), buffer_.size())) {
      expect(count > 0);
      write_whole(file.get(), std::string_view(buffer_).substr(0, count));
    }
  }

  /// Tells the archive's faults from the disk's.
  static int created(int result) {
    if (result < 0 && (errno == EEXIST || errno == EISDIR || errno == ENAMETOOLONG)) {
      throw InputError("the name is too long, or clashes with another");
    }
    return or_throw(result, "unpacking files");
  }

  void expect(bool succeeded) const {
    if (!succeeded) {
      const char* reason = archive_error_string(tar_.get());
      throw InputError(reason != nullptr ? reason : "no name").at("the parcel is damaged");
    }
  }

  Descriptor file_;
  std::filesystem::path root_;
  const Unpacking& how_;
  ParcelTally tally_;
  std::string buffer_ = std::string(kCopyBytes, '\0');
  std::unique_ptr<archive, decltype(&archive_read_free)> tar_{archive_read_new(),
                                                              archive_read_free};
};

void sync_tree(const std::filesystem::path& root, std::int64_t entries) {
  if (entries > kMostSingleSyncs) {
    or_throw(syncfs(open_to_read(root).get()), root.c_str());
    return;
  }
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (!entry.is_symlink()) {
      sync_path(entry.path());
    }
  }
}

bool both_folders(const std::filesystem::path& a, const std::filesystem::path& b) {
  return is_directory(symlink_status(a)) && is_directory(symlink_status(b));
}

bool meets_a_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  for (const auto& entry : std::filesystem::directory_iterator(from)) {
    const std::filesystem::path place = to / entry.path().filename();
    if (both_folders(entry, place) ? meets_a_file(entry, place) : exists(symlink_status(place))) {
      return true;
    }
  }
  return false;
}

void move_contents(const std::filesystem::path& from, const std::filesystem::path& to,
                   bool durable) {
  for (const auto& entry : std::filesystem::directory_iterator(from)) {
    const std::filesystem::path place = to / entry.path().filename();
    if (both_folders(entry, place)) {
      move_contents(entry, place, durable);
    } else {
      std::filesystem::remove_all(place);
      std::filesystem::rename(entry, place);
    }
  }
  if (durable) {
    sync_path(to);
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
  make_destination(how.folder, how.durable);
  const Nursery nursery(how.folder / hidden_name(archive, "growing"));
  const std::int64_t entries = TarReader(archive, nursery.path(), how).extract_all();
  if (how.durable) {
    sync_tree(nursery.path(), entries);
  }
  rename(nursery.path(), whole);
}

/// The hidden folder in which the archive's files are, or will be, whole. Its parent takes them.
std::filesystem::path whole_folder(const std::filesystem::path& archive, const Unpacking& how) {
  const std::string name = hidden_name(archive, "whole");
  return (how.otherwise && exists(*how.otherwise / name) ? *how.otherwise : how.folder) / name;
}

/// Goes on from where a crash has left it. Returns the hidden folder, which it has emptied.
std::filesystem::path place_files(const std::filesystem::path& archive, const Unpacking& how) {
  std::filesystem::path whole = whole_folder(archive, how);
  if (!exists(whole)) {
    extract_whole(archive, how, whole);
  }
  if (whole.parent_path() != how.otherwise && meets_a_file(whole, how.folder)) {
    if (!how.otherwise) {
      remove_all(whole);
      throw InputError("a file is in the way").at(how.folder.string());
    }
    make_destination(*how.otherwise, how.durable);
    rename(whole, *how.otherwise / whole.filename());
    whole = *how.otherwise / whole.filename();
  }
  move_contents(whole, whole.parent_path(), how.durable);
  return whole;
}

}  // namespace

std::filesystem::path unpack_archive(const std::filesystem::path& archive, const Unpacking& how) {
  const std::filesystem::path whole = place_files(archive, how);
  remove_all(whole);
  return whole.parent_path();
}

std::optional<std::filesystem::path> consume_archive(const std::filesystem::path& archive,
                                                     const Unpacking& how) {
  const std::filesystem::path spent = archive.string() + ".spent";
  if (exists(archive)) {
    place_files(archive, how);
    rename(archive, spent);
  } else if (!exists(spent)) {
    return std::nullopt;
  }
  const std::filesystem::path whole = whole_folder(spent, how);
  remove_all(whole);
  remove(spent);
  return whole.parent_path();
}

}  // namespace gridmarket::nodes
