// Whole reads, whole writes and syncs. Each throws std::system_error.
#pragma once

#include <ctime>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "nodes/system/descriptor.hpp"

namespace gridmarket::nodes {

Descriptor open_to_read(const std::filesystem::path& path);

/// Fills `into`, unless the file ends first, and returns the count.
std::size_t read_at(int file, std::int64_t offset, std::span<char> into);
std::string read_whole(const std::filesystem::path& path);

void write_whole(int file, std::string_view bytes);

/// Makes a file's bytes, or a folder's list of names, survive a power cut.
void sync_path(const std::filesystem::path& path);

/// With more files than this, one sync of the file system is quicker than one of each.
inline constexpr std::int64_t kMostSingleSyncs = 100;

/// Syncs every file on the file system that holds `path`.
void sync_file_system(const std::filesystem::path& path);

inline std::int64_t in_nanoseconds(const timespec& time) {
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

/// Whether the file system is of a kind that is known to belong to one machine.
bool is_on_local_disk(const std::filesystem::path& path);

}  // namespace gridmarket::nodes
