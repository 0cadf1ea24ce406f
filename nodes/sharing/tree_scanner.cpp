#include "nodes/sharing/tree_scanner.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "nodes/execution/child_process.hpp"
#include "nodes/staging/archive_rules.hpp"
#include "nodes/system/files.hpp"
#include "nodes/system/folders.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {
namespace {

class TreeScanner {
 public:
  TreeScanner(const TreeSource& source, const TreeScan& former, const std::filesystem::path& never,
              ContentStore& store, const std::function<void()>& heartbeat)
      : source_(source), store_(store), heartbeat_(heartbeat) {
    known_.reserve(former.files.size());
    for (const HashedFile& file : former.files) {
      known_.emplace(file.name, &file);
    }
    or_throw(stat(never.c_str(), &never_), never.c_str());
  }

  TreeScan run() {
    add(AT_FDCWD, source_.root, "", 0);
    const std::string bytes = encode(tree_);
    if (bytes.size() > kLargestFileTree) {
      throw fault("", "its files' names are too long in all");
    }
    scan_.room = tree_.room();
    scan_.tree = hash_of(bytes);
    if (!store_.has(scan_.tree)) {
      store(memory_file(bytes).get());
    }
    store_.sync(added_);
    return std::move(scan_);
  }

 private:
  InputError fault(const std::string& name, const std::string& cause) const {
    return InputError(cause).at((name.empty() ? source_.root : source_.root / name).string());
  }

  int expect_readable(int result, const std::string& name) const {
    if (result < 0) {
      throw fault(name, std::generic_category().message(errno));
    }
    return result;
  }

  /// `own` is the entry's name in the folder `parent`. From `inner` on, `name` is its path below
  /// the root or the last link that was followed.
  void add(int parent, const std::string& own, const std::string& name, std::size_t inner) {
    using enum TreeSource::Links;
    struct stat status{};
    expect_readable(fstatat(parent, own.c_str(), &status, name.empty() ? 0 : AT_SYMLINK_NOFOLLOW),
                    name);
    TreeEntry entry{.name = name};
    if (S_ISLNK(status.st_mode)) {
      entry.target = read_symlink(source_.root / name);
      if (source_.links == kKeep || stays_within(name.substr(inner), entry.target)) {
        entry.type = TreeEntry::Type::kLink;
        entry.target = replacement_of(entry).value_or(entry.target);
        append(std::move(entry));
        return;
      }
      const int followed = fstatat(parent, own.c_str(), &status, 0);
      if (followed != 0 && source_.links == kFollowWherePossible) {
        return;
      }
      expect_readable(followed, name);
      entry.target.clear();
      inner = name.size() + 1;
    }
    entry.mode = status.st_mode & ACCESSPERMS;
    entry.modified = in_nanoseconds(status.st_mtim);
    if (S_ISDIR(status.st_mode)) {
      add_folder(parent, own, std::move(entry), status, inner);
    } else if (S_ISREG(status.st_mode)) {
      add_file(parent, own, std::move(entry), FileStamp::of(status));
    } else if (source_.links == kFollowOuter || name.empty()) {
      throw fault(name, special_file_error().what());
    }
  }

  void add_folder(int parent, const std::string& own, TreeEntry entry, const struct stat& status,
                  std::size_t inner) {
    const std::string name = entry.name;
    const std::pair identity{status.st_dev, status.st_ino};
    if (identity == std::pair{never_.st_dev, never_.st_ino}) {
      if (name.empty()) {
        throw fault(name, "the node's own folder is never sent");
      }
      return;
    }
    if (std::ranges::count(above_, identity) > 0) {
      throw fault(name, "the link leads to a folder that holds it");
    }
    const Descriptor folder(
        expect_readable(openat(parent, own.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), name));
    entry.type = TreeEntry::Type::kFolder;
    append(std::move(entry));
    std::vector<std::string> children = names_in(folder.get());
    std::ranges::sort(children);
    above_.push_back(identity);
    for (const std::string& child : children) {
      std::string below = name;
      below.append(name.empty() ? "" : "/").append(child);
      if (!child.starts_with(kHiddenFolderPrefix) && (!source_.wants || source_.wants(below))) {
        add(folder.get(), child, below, inner);
      }
    }
    above_.pop_back();
  }

  void add_file(int parent, const std::string& own, TreeEntry entry, const FileStamp& stamp) {
    const std::optional<std::string> content = replacement_of(entry);
    entry.size = content ? Bytes{std::ssize(*content)} : stamp.size;
    append(std::move(entry));
    TreeEntry& added = tree_.entries.back();
    if (content) {
      added.hash = hash_of(*content);
      if (!store_.has(added.hash)) {
        store(memory_file(*content).get());
      }
      return;
    }
    const auto known = known_.find(added.name);
    const bool unchanged =
        known != known_.end() && known->second->stamp == stamp && store_.has(known->second->hash);
    const bool settled = unchanged || stamp.is_settled();
    added.hash = unchanged ? known->second->hash : copy(parent, own, added.name, stamp);
    if (settled) {
      scan_.files.push_back({added.name, stamp, added.hash});
    }
  }

  ContentHash copy(int parent, const std::string& own, const std::string& name,
                   const FileStamp& stamp) {
    const Descriptor file(
        expect_readable(openat(parent, own.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), name));
    const auto check_unchanged = [&] {
      struct stat status{};
      expect_readable(fstat(file.get(), &status), name);
      // Files in /proc, for one, claim to be empty.
      std::array<char, 1> beyond{};
      if (FileStamp::of(status) != stamp || read_at(file.get(), stamp.size.count, beyond) != 0) {
        throw fault(name, "the file changed while it was copied");
      }
    };
    check_unchanged();
    ContentHash hash = added_.emplace_back(store_.add(file.get(), [&] {
      heartbeat_();
      check_unchanged();
    }));
    check_unchanged();
    return hash;
  }

  void store(int file) { added_.push_back(store_.add(file, heartbeat_)); }

  std::optional<std::string> replacement_of(const TreeEntry& entry) const {
    return source_.replacement ? source_.replacement(entry) : std::nullopt;
  }

  void append(TreeEntry entry) {
    if (above_.size() > kMaxBlobDepth) {
      throw fault(entry.name, fmt::format("it lies more than {} folders deep", kMaxBlobDepth));
    }
    try {
      tally_.add(entry.size);
    } catch (const InputError& error) {
      throw fault("", error.what());
    }
    tree_.entries.push_back(std::move(entry));
  }

  const TreeSource& source_;
  ContentStore& store_;
  const std::function<void()>& heartbeat_;
  std::unordered_map<std::string_view, const HashedFile*> known_;
  struct stat never_{};
  /// The folders that are being listed.
  std::vector<std::pair<dev_t, ino_t>> above_;
  ArchiveTally tally_{ArchiveLimits{}};
  FileTree tree_;
  TreeScan scan_;
  std::vector<ContentHash> added_;
};

}  // namespace

FileStamp FileStamp::of(const struct stat& status) {
  return {{status.st_size},
          in_nanoseconds(status.st_mtim),
          in_nanoseconds(status.st_ctim),
          status.st_ino};
}

bool FileStamp::is_settled() const {
  // Most file systems date files in ticks of up to 10 ms, and some in whole seconds.
  const std::chrono::nanoseconds time(changed);
  const Duration tick = time % 1s == 0s ? Duration{2s} : Duration{20ms};
  return std::chrono::system_clock::now().time_since_epoch() - time > tick;
}

TreeScan scan_tree(const TreeSource& source, const TreeScan& former,
                   const std::filesystem::path& never, ContentStore& store,
                   const std::function<void()>& heartbeat) {
  return TreeScanner(source, former, never, store, heartbeat).run();
}

}  // namespace gridmarket::nodes
