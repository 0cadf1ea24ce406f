// Writes archives that no honest node would.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <string>
#include <vector>

namespace gridmarket::testing {

/// A file is empty.
struct TarEntry {
  std::string name;
  mode_t type = S_IFREG;
  const char* symbolic_link = nullptr;
  const char* hard_link = nullptr;
};

void write_tar(const std::filesystem::path& file, const std::vector<TarEntry>& entries);

}  // namespace gridmarket::testing
