#include "nodes/execution/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

namespace gridmarket::nodes {
namespace {

constexpr off_t kLargestMemoryFileRead = 16 << 20;

std::vector<char*> exec_list(const std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return list;
}

void place_descriptors(posix_spawn_file_actions_t& actions, const std::vector<int>& descriptors) {
  // Each goes by way of a number above them all, so that none is overwritten before it is placed.
  const auto count = static_cast<int>(descriptors.size());
  const int spare = std::max(count, std::ranges::max(descriptors) + 1);
  for (int place = 0; place < count; ++place) {
    if (descriptors[place] < 0) {
      posix_spawn_file_actions_addopen(&actions, spare + place, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, descriptors[place], spare + place);
    }
  }
  for (int place = 0; place < count; ++place) {
    posix_spawn_file_actions_adddup2(&actions, spare + place, place);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, count);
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
  std::string content(std::clamp<off_t>(lseek(file.get(), 0, SEEK_END), 0, kLargestMemoryFileRead),
                      '\0');
  content.resize(std::max<ssize_t>(pread(file.get(), content.data(), content.size(), 0), 0));
  return content;
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  or_throw(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "making a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

ChildProcess::ChildProcess(const std::vector<std::string>& command,
                           const std::vector<int>& descriptors,
                           const std::vector<std::string>& environment) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  place_descriptors(actions, descriptors);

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
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot run " + command.front());
  }
}

bool ChildProcess::end_by(Instant deadline, int alarm) {
  if (pid_ > 0) {
    const Descriptor exit(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
    std::array<pollfd, 2> watched{{{exit.get(), POLLIN, 0}, {alarm, POLLIN, 0}}};
    if (!exit || !await_any(watched, deadline) || watched[0].revents == 0) {
      kill(-pid_, SIGKILL);
    }
    while (waitpid(pid_, &status_, 0) < 0 && errno == EINTR) {
    }
    pid_ = 0;
  }
  return status_ == 0;
}

}  // namespace gridmarket::nodes
