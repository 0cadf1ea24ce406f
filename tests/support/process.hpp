// Runs real programs, the gridmarket binary above all.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/scratch.hpp"

namespace gridmarket::testing {

struct Exit {
  /// The exit code, or 128 plus the signal.
  int code = 0;
  std::string out;
  std::string err;
};

/// A child process, killed if it still runs when this goes.
class Process {
 public:
  explicit Process(const std::vector<std::string>& command,
                   const std::filesystem::path& folder = ".", std::string_view input = "");
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  void signal(int number) const;
  /// What it has written so far.
  std::string out() const { return read_file(streams_ / "out"); }
  std::string err() const { return read_file(streams_ / "err"); }
  Exit wait();

 private:
  Scratch streams_;
  pid_t pid_ = 0;
  std::optional<int> code_;
};

/// The gridmarket binary followed by `arguments`.
std::vector<std::string> gridmarket_command(std::vector<std::string> arguments);

Exit run_gridmarket(std::vector<std::string> arguments, const std::filesystem::path& folder = ".");

}  // namespace gridmarket::testing
