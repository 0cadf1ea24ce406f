// Keeps what a job prints on one stream: in memory while it is small, and then in a file.
#pragma once

#include <fstream>
#include <memory>

#include "nodes/execution/job.hpp"

namespace gridmarket::nodes {

class StreamCapture {
 public:
  /// `job` must outlive this.
  StreamCapture(const Job& job, Stream stream) : job_(job), stream_(stream) {}

  Bytes size() const { return captured_.size; }
  /// Gives the part of `text` that is to be passed on live.
  std::string_view append(std::string_view text);
  Captured finish();

 private:
  void check_file() const;

  const Job& job_;
  Stream stream_;
  Captured captured_;
  std::unique_ptr<std::ofstream> file_;
};

}  // namespace gridmarket::nodes
