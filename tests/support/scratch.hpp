// Files for a test: a folder that removes itself, and the project's own files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gridmarket::testing {

class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// Makes the file, and any folders above it.
  std::filesystem::path write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& file);

/// A path under the root of the checkout.
std::filesystem::path source_path(std::string_view relative);

}  // namespace gridmarket::testing
