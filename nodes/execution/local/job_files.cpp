#include "nodes/execution/local/job_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <map>
#include <set>

#include "nodes/execution/runner/messages.hpp"
#include "nodes/staging/archive_rules.hpp"
#include "nodes/staging/wildcards.hpp"
#include "nodes/system/folders.hpp"

namespace gridmarket::nodes {
namespace {

using std::filesystem::file_type;
using std::filesystem::path;
using std::filesystem::perm_options;
using std::filesystem::perms;

/// As many as the kernel follows in one path.
constexpr int kMostOutputLinks = 40;

/// Copies a tree with its modification times, and gives the copy to `user`. It adds to a folder
/// that is there, and replaces anything else, so it never writes through a link.
void copy_input(const path& from, const path& to, uid_t user) {
  struct stat status{};
  or_throw(lstat(from.c_str(), &status), from.c_str());
  if (const auto former = symlink_status(to);
      exists(former) && !(is_directory(former) && S_ISDIR(status.st_mode))) {
    remove_all(to);
  }
  if (S_ISLNK(status.st_mode)) {
    copy_symlink(from, to);
  } else if (S_ISDIR(status.st_mode)) {
    create_directory(to, from);
    for (const auto& entry : std::filesystem::directory_iterator(from)) {
      copy_input(entry, to / entry.path().filename(), user);
    }
  } else {
    copy_file(from, to);
    permissions(to, perms::owner_write, perm_options::add);
  }
  const std::array times{status.st_mtim, status.st_mtim};
  or_throw(utimensat(AT_FDCWD, to.c_str(), times.data(), AT_SYMLINK_NOFOLLOW), "dating an input");
  or_throw(lchown(to.c_str(), user, -1), "giving the job its inputs");
}

/// Returns false if it stopped at an input that is no real folder.
bool make_job_folder(path place, const path& name, uid_t user) {
  for (const path& part : name.lexically_normal()) {
    if (const auto there = symlink_status(place /= part); !exists(there)) {
      create_directory(place);
      or_throw(lchown(place.c_str(), user, -1), "giving the job a folder");
    } else if (!is_directory(there)) {
      return false;
    }
  }
  return true;
}

/// What is at `place`, with modes that let this process read it and carry no privilege.
file_type unlock_output(const path& place) {
  std::error_code absent;
  const std::filesystem::file_status status = symlink_status(place, absent);
  if (is_directory(status) || is_regular_file(status)) {
    const perms needed = is_directory(status) ? perms::owner_all : perms::owner_read;
    const perms safe = (status.permissions() & static_cast<perms>(0755)) | needed;
    if (safe != status.permissions()) {
      permissions(place, safe);
    }
  }
  return status.type();
}

/// Takes a job's outputs from its working folder. It resolves links itself and never lets the
/// kernel follow one, since a link could name any file of this machine.
class OutputCollection {
 public:
  /// `noun` says what is collected.
  OutputCollection(const Job& job, const Sandbox& sandbox, const std::string& folder_name,
                   std::string_view noun)
      : root_(sandbox.jobs_outside() / folder_name),
        inside_(path(sandbox.jobs_inside()) / folder_name),
        room_(job.limits.disk),
        noun_(noun) {}

  /// Lists the output and all that is under it. `name` is its path in the result.
  void add(const path& name, const path& given, int depth = 0) {
    if (depth > 0 && keeps_link(name, root_ / given)) {
      links_.emplace(name, read_symlink(root_ / given));
      return;
    }
    int links = 0;
    const std::optional<path> source = resolve(given, links);
    const file_type type = source ? unlock_output(*source) : file_type::not_found;
    if (type != file_type::directory && type != file_type::regular) {
      refuse(name, source      ? "is not a file or a folder"
                   : links > 0 ? "is a link that leads to nothing in the job's folder"
                               : "is missing");
      return;
    }
    if (depth > kDeepestFolder || (type == file_type::directory && open_.contains(*source))) {
      refuse(name, "is a link to a folder that holds it, or lies too deep");
      return;
    }
    if (!sources_.emplace(name, *source).second) {
      return;
    }
    // Links could otherwise multiply the job's files without bound.
    const auto size =
        static_cast<std::int64_t>(type == file_type::regular ? file_size(*source) : 0);
    room_.count -= std::max(size, kLeastRoomOfEntry);
    if (room_.count < 0 || sources_.size() > kMostOutputs) {
      sources_.erase(name);
      refuse(name, "takes the outputs past their limit on size or number");
    } else if (type == file_type::directory) {
      open_.insert(*source);
      for (const auto& entry : std::filesystem::directory_iterator(*source)) {
        add(name / entry.path().filename(), entry.path().lexically_relative(root_), depth + 1);
      }
      open_.erase(*source);
    }
  }

  /// Lists the output of that name or, if there is none, all that match it as a pattern.
  void add_matches(const path& pattern) {
    int links = 0;
    const std::vector<path> names = has_wildcard(pattern.native()) && !resolve(pattern, links)
                                        ? matches_of(pattern)
                                        : std::vector<path>{};
    for (const path& name : names.empty() ? std::vector{pattern} : names) {
      add(name, name);
    }
  }

  /// Moves the listed files, and copies one that is listed twice.
  void move_to(const path& destination) const {
    std::map<path, path> moved;
    for (const auto& [name, source] : sources_) {
      const path to = destination / name;
      create_directories(to.parent_path());
      if (is_directory(source)) {
        create_directory(to, source);
        continue;
      }
      const auto [first, is_new] = moved.emplace(source, to);
      const path& from = is_new ? source : first->second;
      // A file with a second name is copied, since the sandbox could still reach it by that.
      if (!is_new || hard_link_count(from) > 1 || std::rename(from.c_str(), to.c_str()) != 0) {
        copy_file(from, to);
        last_write_time(to, last_write_time(from));
      }
      or_throw(lchown(to.c_str(), geteuid(), getegid()), "taking an output");
    }
    for (const auto& [name, target] : links_) {
      create_symlink(target, destination / name);
    }
  }

  /// Whether `folder` holds just what is listed, by names, sizes and modification times.
  bool is_same_as(const path& folder, const path& name) const {
    const auto unchanged = [&](const auto& entry) {
      const path former = folder / entry.first;
      std::error_code absent;
      const file_type type = symlink_status(former, absent).type();
      return is_directory(entry.second)
                 ? type == file_type::directory
                 : type == file_type::regular && file_size(former) == file_size(entry.second) &&
                       last_write_time(former) == last_write_time(entry.second);
    };
    const auto same_link = [&](const auto& link) {
      std::error_code absent;
      return read_symlink(folder / link.first, absent) == link.second;
    };
    using Walk = std::filesystem::recursive_directory_iterator;
    return std::ranges::all_of(sources_, unchanged) && std::ranges::all_of(links_, same_link) &&
           (!is_directory(folder / name) || std::distance(Walk(folder / name), Walk()) + 1 ==
                                                std::ssize(sources_) + std::ssize(links_));
  }

  /// What was wrong with the first output that could not be listed.
  std::optional<std::string> fault;
  /// If set, a link that stays within the folder of this name is kept as a link.
  path keeps_links_in;

 private:
  static constexpr std::size_t kMostOutputs = 1'000'000;

  std::vector<path> matches_of(const path& pattern) const {
    std::vector<path> names{path{}};
    for (const path& part : pattern) {
      for (const path& above : std::exchange(names, {})) {
        int links = 0;
        const std::optional<path> folder = resolve(above, links);
        if (!folder || !is_directory(*folder)) {
          continue;
        }
        for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
          const path name = entry.path().filename();
          // One more than may be collected is enough for `add` to refuse them.
          if (names.size() <= kMostOutputs && name_matches(part, name)) {
            names.push_back(above / name);
          }
        }
      }
    }
    return names;
  }

  /// `place` is in a real folder.
  bool keeps_link(const path& name, const path& place) const {
    return !keeps_links_in.empty() && links_.size() < kMostOutputs && is_symlink(place) &&
           stays_within(name.lexically_relative(keeps_links_in), read_symlink(place));
  }

  void refuse(const path& name, std::string_view why) {
    if (!fault) {
      fault = fmt::format("its {} '{}' {}", noun_, name.string(), why);
    }
  }

  /// The real path of `name`, if it exists and no step on the way leaves the working folder.
  std::optional<path> resolve(const path& name, int& links) const {
    path place = root_;
    for (auto part = name.begin(); part != name.end(); ++part) {
      if (unlock_output(place) != file_type::directory || (*part == ".." && place == root_)) {
        return std::nullopt;
      }
      if (*part == "..") {
        place = place.parent_path();
      } else if (!part->empty() && *part != ".") {
        place /= *part;
      }
      if (std::error_code absent; is_symlink(place, absent)) {
        const path target = read_symlink(place);
        path rest = target.is_absolute() ? target.lexically_relative(inside_)
                                         : place.parent_path().lexically_relative(root_) / target;
        std::for_each(std::next(part), name.end(), [&](const path& later) { rest /= later; });
        return ++links > kMostOutputLinks ? std::nullopt : resolve(rest, links);
      }
    }
    return unlock_output(place) == file_type::not_found ? std::nullopt : std::optional(place);
  }

  path root_;
  /// The name by which the job knows that folder.
  path inside_;
  Bytes room_;
  std::string_view noun_;
  /// By name in the result, so a folder comes before what it holds.
  std::map<path, path> sources_;
  /// The links that are kept, by name, with their targets.
  std::map<path, path> links_;
  /// The folders that are being listed.
  std::set<path> open_;
};

/// Without a closing slash, which would make the kernel follow a link.
path plain_output_name(const std::string& name) {
  const path normal = path(name).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

/// Replaces what the inputs have at the checkpoint's path. No link on that path is followed.
void copy_checkpoint(const Job& job, path to, uid_t user) {
  const path name = plain_output_name(job.checkpoint);
  path from = job.resumes_from;
  for (auto part = name.begin(); part != name.end(); ++part) {
    from /= *part;
    to /= *part;
    if (std::next(part) == name.end() || !is_directory(symlink_status(from)) ||
        !is_directory(symlink_status(to))) {
      remove_all(to);
      copy_input(from, to, user);
      return;
    }
  }
}

/// Runs `collect`, and gives its fault. A path that is too long is the job's doing; any other error
/// is this machine's.
std::optional<std::string> fault_of(const auto& collect) try {
  return collect();
} catch (const std::filesystem::filesystem_error& error) {
  if (error.code() != std::errc::filename_too_long) {
    throw;
  }
  return "the path of one of its outputs is too long";
}

}  // namespace

bool stays_in_folder(const std::string& name) {
  const path normal = path(name).lexically_normal();
  return !name.empty() && name.find('\0') == std::string::npos && normal.is_relative() &&
         *normal.begin() != "..";
}

void stage_inputs(const Job& job, const Sandbox& sandbox) {
  const path copy = sandbox.folder() / "inputs";
  remove_all(copy);
  make_job_folder(sandbox.folder(), copy.filename(), sandbox.user());
  for (const path& inputs : job.inputs) {
    copy_input(inputs, copy, sandbox.user());
  }
  permissions(copy, perms::owner_all);
  for (const std::string& folder : job.folders) {
    make_job_folder(copy, folder, sandbox.user());
  }
  for (const JobLink& link : job.links) {
    const path name = plain_output_name(link.name);
    if (!make_job_folder(copy, name.parent_path(), sandbox.user()) ||
        exists(symlink_status(copy / name))) {
      throw std::runtime_error(fmt::format("an input is in the way of the shared '{}'", link.name));
    }
  }
  if (!job.resumes_from.empty()) {
    copy_checkpoint(job, copy, sandbox.user());
  }
  const path staged = sandbox.jobs_outside() / kStagedFolder;
  remove_tree(AT_FDCWD, staged.c_str());
  rename(copy, staged);
}

std::optional<std::string> collect_outputs(const Job& job, const Sandbox& sandbox,
                                           const std::string& folder_name,
                                           const path& destination) {
  return fault_of([&] {
    OutputCollection outputs(job, sandbox, folder_name, "output");
    for (const std::string& name : job.outputs) {
      outputs.add_matches(plain_output_name(name));
    }
    outputs.move_to(destination);
    return outputs.fault;
  });
}

std::optional<std::string> collect_checkpoint(const Job& job, const Sandbox& sandbox,
                                              const std::string& folder_name,
                                              const path& destination) {
  return fault_of([&] {
    const path name = plain_output_name(job.checkpoint);
    OutputCollection checkpoint(job, sandbox, folder_name, "checkpoint");
    checkpoint.keeps_links_in = name;
    checkpoint.add(name, name);
    if (!checkpoint.fault && !job.resumes_from.empty() &&
        checkpoint.is_same_as(job.resumes_from, name)) {
      checkpoint.fault = fmt::format("its checkpoint '{}' has not changed", name.string());
    }
    if (!checkpoint.fault) {
      checkpoint.move_to(destination);
    }
    return checkpoint.fault;
  });
}

}  // namespace gridmarket::nodes
