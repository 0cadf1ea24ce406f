#include "cli/trade/parts/node_folder.hpp"

#include <cstdlib>

#include "market/input_error.hpp"

namespace gridmarket::cli {

std::filesystem::path FolderOption::path() const {
  if (given && !given->empty()) {
    return *given;
  }
  for (const auto& [variable, below] : {std::pair{"GRIDMARKET_DIR", ""},
                                        {"XDG_STATE_HOME", "/gridmarket"},
                                        {"HOME", "/.local/state/gridmarket"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') {
      return std::string(value) + below;
    }
  }
  throw InputError("HOME is not set, so name the node's folder with --dir");
}

}  // namespace gridmarket::cli
