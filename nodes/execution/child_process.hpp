// A program that an executor starts and must not outlive: bubblewrap, or one of Slurm's commands.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nodes/system/descriptor.hpp"

namespace gridmarket::nodes {

/// A file in memory, to hand to a process or to gather what one prints.
Descriptor memory_file(std::string_view content = {});
/// Up to its first 16 MiB.
std::string read_memory_file(const Descriptor& file);

/// The last lines of what a command printed, joined into one.
std::string last_lines(const std::string& printed);

/// This process's "PATH=...", for a child that starts programs itself.
std::string own_search_path();

/// Two connected sockets.
std::pair<Descriptor, Descriptor> socket_pair();

class ChildProcess {
 public:
  /// It starts in a session of its own with default signals, and with `descriptors` alone open, as
  /// 0, 1, 2 and so on. A negative one stands for /dev/null.
  ChildProcess(const std::vector<std::string>& command, const std::vector<int>& descriptors,
               const std::vector<std::string>& environment);
  ~ChildProcess() { end_by(this_instant()); }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// 0 once it has ended.
  pid_t pid() const { return pid_; }

  /// Waits for it to exit, and kills its group at the deadline or once `alarm` is readable. Whether
  /// it exited with 0.
  bool end_by(Instant deadline, int alarm = -1) noexcept;

 private:
  pid_t pid_ = 0;
  int status_ = -1;
};

}  // namespace gridmarket::nodes
