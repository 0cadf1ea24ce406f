// Tells which processors a folder of programs is for.
#pragma once

#include <filesystem>
#include <string>

namespace gridmarket::nodes {

/// As uname(1) names it, going by the folder's first program. Empty if it has none.
std::string architecture_of_programs(const std::filesystem::path& folder);

/// Turns the name that an OCI image uses, such as "amd64", into uname's.
std::string architecture_of_image(const std::string& name);

}  // namespace gridmarket::nodes
