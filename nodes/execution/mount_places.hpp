// Where a buyer may have its files mounted in a sandbox.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gridmarket::nodes {

/// Holds the mounts that have no path of their own.
inline constexpr const char* kMountFolder = "/.gridmarket";
/// Holds the libraries of the seller's GPU driver.
inline constexpr const char* kDriverFolder = "/.gridmarket/nvidia";
inline constexpr std::size_t kMostMounts = 32;

/// Whether the sandbox has its own things there, or this machine's.
bool is_system_place(const std::filesystem::path& place);

/// Throws InputError unless each place is a plain path that is free. A mount on a path through a
/// buyer's link could reach outside the sandbox, so none may lie within another.
void check_mount_places(const std::vector<std::string>& places);

}  // namespace gridmarket::nodes
