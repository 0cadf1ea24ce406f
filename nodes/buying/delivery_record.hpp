// Which files a task's result put where, so that they can be listed and passed to later jobs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "market/values/bytes.hpp"
#include "market/values/fields.hpp"

namespace gridmarket::nodes {

struct DeliveredFile {
  /// Its path in the job's folder.
  std::string name;
  /// An empty folder, whose size and time are not kept.
  bool is_folder = false;
  Bytes size;
  /// In nanoseconds, on the file system's clock.
  std::int64_t modified = 0;

  bool operator==(const DeliveredFile&) const = default;
  GRIDMARKET_RECORD(tag(1, name), tag(2, is_folder), tag(3, size), tag(4, modified))
};

struct DeliveryRecord {
  /// The number of the attempt whose result it was.
  std::uint32_t attempt = 0;
  std::string folder;
  std::vector<DeliveredFile> files;

  /// Describes the files that have just been placed. Of the folders it keeps the empty ones.
  static DeliveryRecord of(std::uint32_t attempt, const std::filesystem::path& folder,
                           std::vector<std::filesystem::path> names);
  /// Nothing if it is absent, or was cut short by a power cut.
  static std::optional<DeliveryRecord> read(const std::filesystem::path& file);
  void write(const std::filesystem::path& file) const;

  std::filesystem::path place_of(const DeliveredFile& file) const {
    return std::filesystem::path(folder) / file.name;
  }
  bool is_unchanged(const DeliveredFile& file) const;
  /// Removes the files that are still as they were delivered.
  void remove_files() const;

  GRIDMARKET_RECORD(tag(1, attempt), tag(2, folder), tag(3, files))
};

}  // namespace gridmarket::nodes
