#include "nodes/execution/local/stream_capture.hpp"

#include <algorithm>
#include <utility>

namespace gridmarket::nodes {

std::string_view StreamCapture::append(std::string_view text) {
  const std::int64_t live = std::max<std::int64_t>(job_.live.count - captured_.size.count, 0);
  captured_.size.count += std::ssize(text);
  if (captured_.size <= kSmallStream) {
    captured_.text += text;
    return text.substr(0, live);
  }
  if (!file_) {
    create_directories(job_.results);
    captured_.file = job_.results / (stream_ == Stream::out ? "stdout" : "stderr");
    file_ = std::make_unique<std::ofstream>(captured_.file, std::ios::binary);
    *file_ << std::exchange(captured_.text, {});
  }
  *file_ << text;
  check_file();
  return text.substr(0, live);
}

Captured StreamCapture::finish() {
  if (file_) {
    file_->close();
    check_file();
  }
  return std::move(captured_);
}

void StreamCapture::check_file() const {
  if (!*file_) {
    throw std::system_error(errno, std::generic_category(), "cannot keep the job's output");
  }
}

}  // namespace gridmarket::nodes
