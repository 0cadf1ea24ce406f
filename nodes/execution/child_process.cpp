#include "nodes/execution/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <csignal>
#include <memory>

#include "nodes/system/files.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::size_t kLongestQuotedOutput = 400;
constexpr off_t kLargestMemoryFileRead = 16 << 20;
/// How often a child is checked where the kernel gives no descriptor to wait on.
constexpr Duration kExitPollPeriod = 2ms;

std::vector<char*> exec_list(const std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return list;
}

/// The posix_spawn functions return their error, and leave errno alone.
void check_spawn(int error, const std::string& program) {
  if (error == EAGAIN) {
    throw std::runtime_error("cannot run " + program + ": the node is at its limit on processes");
  }
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot run " + program);
  }
}

/// Returns the copies that it had to make, which must stay open until the process has started.
std::vector<Descriptor> place_descriptors(posix_spawn_file_actions_t& actions,
                                          const std::vector<int>& descriptors,
                                          const std::string& program) {
  const auto count = static_cast<int>(descriptors.size());
  std::vector<Descriptor> copies;
  for (int place = 0; place < count; ++place) {
    int source = descriptors[place];
    if (source >= 0 && source < place) {
      // An earlier descriptor is about to take its number.
      source =
          copies
              .emplace_back(or_throw(fcntl(source, F_DUPFD_CLOEXEC, count), "copying a descriptor"))
              .get();
    }
    check_spawn(source < 0
                    ? posix_spawn_file_actions_addopen(&actions, place, "/dev/null", O_RDWR, 0)
                    : posix_spawn_file_actions_adddup2(&actions, source, place),
                program);
  }
  check_spawn(posix_spawn_file_actions_addclosefrom_np(&actions, count), program);
  return copies;
}

bool has_exited(pid_t child) {
  siginfo_t news{};
  return waitid(P_PID, child, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid != 0;
}

}  // namespace

Descriptor memory_file(std::string_view content) {
  Descriptor file(or_throw(memfd_create("gridmarket", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                           "making a file in memory"));
  if (pwrite(file.get(), content.data(), content.size(), 0) != std::ssize(content)) {
    throw std::system_error(errno, std::generic_category(), "filling a file in memory");
  }
  return file;
}

std::string read_memory_file(const Descriptor& file) {
  const auto size =
      static_cast<int>(std::min(lseek(file.get(), 0, SEEK_END), kLargestMemoryFileRead));
  std::string content(or_throw(size, "measuring a file in memory"), '\0');
  content.resize(read_at(file.get(), 0, content));
  return content;
}

std::string last_lines(const std::string& printed) {
  const std::size_t dropped = printed.size() - std::min(printed.size(), kLongestQuotedOutput);
  return boost::replace_all_copy(boost::trim_copy(printed.substr(dropped)), "\n", "; ");
}

std::string own_search_path() {
  const char* path = std::getenv("PATH");
  return std::string("PATH=") + (path != nullptr ? path : "/usr/bin:/bin");
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  or_throw(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "making a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

ChildProcess::ChildProcess(const std::vector<std::string>& command,
                           const std::vector<int>& descriptors,
                           const std::vector<std::string>& environment) {
  // If our parent left this signal ignored, the kernel would discard our children's exit codes.
  std::signal(SIGCHLD, SIG_DFL);
  posix_spawn_file_actions_t actions;
  check_spawn(posix_spawn_file_actions_init(&actions), command.front());
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  const std::vector<Descriptor> copies = place_descriptors(actions, descriptors, command.front());

  // These only fill in the structure, and cannot fail with such arguments.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals{};
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawnp(&pid_, command.front().c_str(), &actions, &attributes,
                                 exec_list(command).data(), exec_list(environment).data());
  posix_spawnattr_destroy(&attributes);
  check_spawn(error, command.front());
}

bool ChildProcess::end_by(Instant deadline, int alarm) noexcept {
  if (pid_ > 0) {
    const Descriptor exit(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
    std::array<pollfd, 2> watched{{{exit.get(), POLLIN, 0}, {alarm, POLLIN, 0}}};
    while (!has_exited(pid_)) {
      const Duration left = deadline - this_instant();
      if (left <= 0s || watched[1].revents != 0) {
        kill(-pid_, SIGKILL);
        break;
      }
      // A wait that fails is only a short one.
      const Duration wait = std::min<Duration>(left, exit ? 1h : kExitPollPeriod);
      poll(watched.data(), watched.size(), static_cast<int>(wait / 1ms) + 1);
    }
    while (waitpid(pid_, &status_, 0) < 0 && errno == EINTR) {
    }
    pid_ = 0;
  }
  return status_ == 0;
}

}  // namespace gridmarket::nodes
