#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace gridmarket::cli {
namespace {

constexpr std::chrono::milliseconds kProgressPeriod{100};
constexpr std::size_t kProgressWidth = 24;
constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

Progress::Progress(std::string things, std::size_t total)
    : things_(std::move(things)), total_(total), on_terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (shown_ != started_) {
    std::fputs(kEraseLine, stderr);
  }
}

void Progress::show(std::size_t done) {
  if (!on_terminal_ || done >= total_ || Clock::now() < shown_ + kProgressPeriod) {
    return;
  }
  shown_ = Clock::now();
  const std::string bar(done * kProgressWidth / total_, '#');
  fmt::print(stderr, "{}[{:.<{}}] {} of {} {}, {:.0f} s", kEraseLine, bar, kProgressWidth, done,
             total_, things_, std::chrono::duration<double>(shown_ - started_).count());
}

}  // namespace gridmarket::cli
