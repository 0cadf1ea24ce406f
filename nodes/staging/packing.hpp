// Packs files and folders into a tar archive, and unpacks one that a stranger may have made.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "market/values/bytes.hpp"
#include "market/values/time.hpp"

namespace gridmarket::nodes {

inline constexpr int kMaxBlobDepth = 64;

/// Begins the names of the folders that a node briefly makes among a user's files. They are never
/// packed.
inline constexpr std::string_view kHiddenFolderPrefix = ".gridmarket-";

struct ArchiveLimits {
  Bytes size{std::int64_t{256} << 30};
  /// Files, folders and links.
  std::int64_t entries = 1'000'000;
};

/// A file or folder, and the relative path that it has in a blob.
struct ArchiveItem {
  std::filesystem::path source;
  std::filesystem::path name;
};

/// `name` in normal form. Throws InputError if it is absolute or has a "..".
std::filesystem::path confined(const std::filesystem::path& name);

/// Writes to the open file `archive`, with modes and modification times. A link is kept if it stays
/// within its item, and is otherwise followed. Throws InputError for a missing item, a device or
/// pipe, or a limit. `heartbeat` is called often, and may throw to abandon the work.
void pack_archive(std::span<const ArchiveItem> items, int archive, const ArchiveLimits& limits = {},
                  const std::function<void()>& heartbeat = {});

struct Unpacking {
  /// Made if it is missing. Folders in it are added to. A link in it is followed only if it is
  /// on one of the paths in `only`.
  std::filesystem::path folder;
  /// A file in `folder` is replaced, unless its status has changed later than this.
  Time unchanged_since = kNever;
  /// A new folder of this name takes everything if anything cannot be replaced. If the name is
  /// taken, it gets a suffix: -2, -3 and so on.
  std::optional<std::filesystem::path> aside;
  bool always_aside = false;
  /// If given, the archive may hold only these paths and what is under them. They may have
  /// wildcards.
  std::optional<std::vector<std::string>> only;
  /// A result may hold no links, must survive a power cut, and is dated by this machine's clock.
  bool is_result = false;
  /// A result may hold links after all, if they stay within `folder`.
  bool keeps_links = false;
  ArchiveLimits limits;
};

/// The latest time at which the status of `path`, or of anything under it, has changed. `path` may
/// have wildcards.
Time latest_change(const std::filesystem::path& path);

/// Reads the entries' names alone, and throws InputError for one that breaks a rule.
void check_archive(const std::filesystem::path& archive, const Unpacking& how);

/// Returns the folder that took the files. No file appears before all are whole. Throws InputError
/// for an archive that is damaged or breaks a rule, and std::system_error for a failing disk.
std::filesystem::path unpack_archive(const std::filesystem::path& archive, const Unpacking& how);

/// The same, and removes the archive; it does nothing if there is none. Before that, `placed` is
/// told which folder took the files. Called again after a crash, it finishes the work, so that each
/// file appears once and nothing is left beside them.
void consume_archive(const std::filesystem::path& archive, const Unpacking& how,
                     const std::function<void(const std::filesystem::path&)>& placed = {});

/// The paths of an archive's files and folders. Throws as check_archive() does.
std::vector<std::filesystem::path> names_in_archive(const std::filesystem::path& archive,
                                                    const Unpacking& how);

}  // namespace gridmarket::nodes
