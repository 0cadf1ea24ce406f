// What must be sent for a conda environment or a Python venv to work on another machine.
#pragma once

#include "nodes/sharing/tree_scanner.hpp"

namespace gridmarket::nodes {

struct SoftwareEnvironment {
  struct Part {
    TreeSource source;
    /// Where the job sees it.
    std::string place;
  };

  /// The environment itself and, for a venv, the Python that it points to.
  std::vector<Part> parts;
  /// NAME=VALUE, as activating it would set.
  std::string variable;
  /// Empty if it has no compiled program.
  std::string architecture;
};

/// `prefix` is a full path in normal form. Throws InputError.
SoftwareEnvironment describe_environment(const std::filesystem::path& prefix);

}  // namespace gridmarket::nodes
