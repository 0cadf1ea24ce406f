#include "nodes/execution/local/sandbox.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <random>

#include "nodes/execution/local/bubblewrap.hpp"
#include "nodes/execution/local/runner_program.hpp"
#include "nodes/execution/runner/messages.hpp"
#include "nodes/system/folders.hpp"

namespace gridmarket::nodes {
namespace {

using std::filesystem::path;

/// A range of user IDs that neither distributions nor systemd hand out.
constexpr uid_t kFirstJobUser = 0x70000000;
constexpr uid_t kLastJobUser = 0x7ffdffff;
constexpr uid_t kUserNobody = 65534;
/// A runner has this long to clear up before it is killed.
constexpr Duration kRunnerExitTime = 5s;

/// Under root each sandbox has a user of its own, so that it shares no count of processes and no
/// file with any other. A container may have too few users for that.
uid_t choose_job_user() {
  if (geteuid() != 0) {
    return geteuid();
  }
  std::random_device entropy;
  const uid_t user = std::uniform_int_distribution(kFirstJobUser, kLastJobUser)(entropy);
  std::ifstream ranges("/proc/self/uid_map");
  if (!ranges) {
    // A kernel without user namespaces has no such file, and has every user.
    or_throw(errno == ENOENT ? 0 : -1, "reading /proc/self/uid_map");
    return user;
  }
  for (std::int64_t first = 0, outside = 0, count = 0; ranges >> first >> outside >> count;) {
    if (first <= user && user < first + count) {
      return user;
    }
  }
  return kUserNobody;
}

/// The groups, other than root's, through which the devices can be opened.
std::string groups_of(const std::vector<path>& devices) {
  std::string groups;
  for (const path& device : devices) {
    struct stat status{};
    or_throw(stat(device.c_str(), &status), device.c_str());
    if (status.st_gid != 0) {
      groups += fmt::format("{} ", status.st_gid);
    }
  }
  return groups;
}

/// Without a sandbox, root's jobs run as another user, who could not enter the node's folder.
path parent_of_sandboxes(const SandboxSettings& settings) {
  create_directories(settings.scratch);
  return settings.enabled || geteuid() != 0 ? absolute(settings.scratch)
                                            : std::filesystem::temp_directory_path();
}

}  // namespace

void clear_scratch(const SandboxSettings& settings) {
  create_directories(settings.scratch);
  const Descriptor scratch = open_folder(AT_FDCWD, canonical(settings.scratch).c_str());
  empty_folder(or_throw(scratch.get(), settings.scratch.c_str()));
}

Sandbox::Sandbox(const SandboxSettings& settings, const path& cgroups, const SandboxSpec& spec)
    : user_(choose_job_user()),
      folder_(parent_of_sandboxes(settings), "sandbox-"),
      jobs_inside_(settings.enabled ? path("/job") : jobs_outside()),
      wants_network_(settings.enabled && spec.network) {
  if (!settings.enabled && !spec.mounts.empty()) {
    throw std::runtime_error("--shared, --with and --image need the sandbox, which is off there");
  }
  or_throw(chmod(folder().c_str(), S_IRWXU | S_IXOTH), "opening the sandbox's folder");
  for (const path& writable : {jobs_outside(), folder() / "tmp", folder() / "shm"}) {
    or_throw(mkdir(writable.c_str(), S_IRWXU), "making the sandbox's folders");
    or_throw(chown(writable.c_str(), user_, -1), "giving the sandbox's folders to its user");
  }
  Descriptor procs_file;
  if (!cgroups.empty()) {
    procs_file = cgroup_.emplace(cgroups / folder().filename()).procs_file();
  }

  SandboxCommand sandbox_command =
      settings.enabled ? make_sandbox_command(settings, folder(), user_, spec) : SandboxCommand{};
  std::vector<std::string>& command = sandbox_command.command;
  command.insert(command.end(), {fmt::format("/proc/self/fd/{}", kRunnerProgram),
                                 std::to_string(user_ == geteuid() ? 0 : user_),
                                 groups_of(spec.devices), jobs_inside_});
  if (settings.enabled) {
    const std::vector<std::string> temporary = temporary_folders_of_sandbox();
    command.insert(command.end(), temporary.begin(), temporary.end());
  }

  auto [ours, theirs] = socket_pair();
  channel_.emplace(std::move(ours));
  std::vector<int> descriptors{theirs.get(), -1, startup_errors_.get(), runner_program(),
                               procs_file.get()};
  for (const Descriptor& file : sandbox_command.files) {
    descriptors.push_back(file.get());
  }
  // The runner gives each job an environment of its own, so only `unshare` reads this.
  process_.emplace(command, descriptors,
                   wants_network_ ? std::vector{own_search_path()} : std::vector<std::string>{});
}

Sandbox::~Sandbox() {
  channel_->hang_up();
  process_->end_by(this_instant() + kRunnerExitTime);
}

void Sandbox::await_ready() {
  while (!ready_) {
    if (!await_input(channel_->descriptor(), this_instant() + kRunnerTimeout) ||
        !channel_->read()) {
      process_->end_by(this_instant() + kRunnerExitTime);
      throw std::runtime_error("the sandbox did not start: " +
                               boost::trim_copy(read_memory_file(startup_errors_)));
    }
    ready_ = channel_->next().has_value();
  }
  startup_errors_ = Descriptor();
  if (wants_network_ && !network_) {
    network_.emplace(process_->pid());
  }
}

}  // namespace gridmarket::nodes
