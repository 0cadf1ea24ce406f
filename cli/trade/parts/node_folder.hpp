// Which node a command is for.
#pragma once

#include <filesystem>

#include "cli/command.hpp"

namespace gridmarket::cli {

struct FolderOption {
  Option option() { return {"--dir", "FOLDER", "The node's folder (or GRIDMARKET_DIR)", &given}; }
  /// --dir, or GRIDMARKET_DIR, or the XDG state folder.
  std::filesystem::path path() const;

  std::optional<std::string> given;
};

}  // namespace gridmarket::cli
