// A line of progress on standard error, shown only on a terminal and erased when the work ends.
#pragma once

#include <chrono>
#include <string>

namespace gridmarket::cli {

class Progress {
 public:
  /// `things` is what is counted, such as "tasks".
  Progress(std::string things, std::size_t total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Cheap enough to call often, from one thread at a time.
  void show(std::size_t done);

 private:
  using Clock = std::chrono::steady_clock;

  std::string things_;
  std::size_t total_;
  bool on_terminal_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_ = started_;
};

}  // namespace gridmarket::cli
