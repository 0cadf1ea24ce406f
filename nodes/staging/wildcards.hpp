// Paths with the shell's wildcards *, ? and [...], which match within one name.
#pragma once

#include <fnmatch.h>

#include <filesystem>
#include <string_view>

namespace gridmarket::nodes {

inline bool has_wildcard(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

/// A name always matches itself. No wildcard matches a leading dot.
inline bool name_matches(const std::filesystem::path& pattern, const std::filesystem::path& name) {
  return pattern == name || (has_wildcard(pattern.native()) &&
                             fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0);
}

}  // namespace gridmarket::nodes
