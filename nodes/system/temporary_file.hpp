// A file that appears under its name whole and durable, or not at all.
#pragma once

#include <filesystem>

#include "nodes/system/files.hpp"

namespace gridmarket::nodes {

/// Only its owner can read it. Unless it was published, it is removed when this goes.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::filesystem::path& target);
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  /// Whether a crash left this file behind.
  static bool is_unfinished(const std::filesystem::path& file);

  int descriptor() const { return file_.get(); }
  void publish();
  /// The file appears whole, but survives a power cut only once its file system has been synced.
  void publish_unsynced();
  /// Gives it another name to appear under. It must be on the same file system.
  void retarget(std::filesystem::path target) { target_ = std::move(target); }

 private:
  std::filesystem::path target_;
  std::string temporary_;
  Descriptor file_;
};

}  // namespace gridmarket::nodes
