// Runs a script at a node's desk, as its owner would type it.
#pragma once

#include "support/grid/grid.hpp"

namespace gridmarket::testing {

/// `gridmarket` is on the PATH and talks to the node. A pipeline fails if any part of it does.
inline Words bash_at(const GridNode& node, const std::string& script) {
  const std::filesystem::path program = gridmarket_command({}).front();
  return {"env",
          "PATH=" + program.parent_path().string() + ":/usr/bin:/bin",
          "GRIDMARKET_DIR=" + node.folder().string(),
          "timeout",
          "90",
          "bash",
          "-o",
          "pipefail",
          "-c",
          script};
}

inline Exit shell(const GridNode& node, const std::string& script) {
  return Process(bash_at(node, script), node.desk()).wait();
}

/// What it says is wrong. Throws unless it exits with 2, for bad input.
inline std::string refusal_by(const GridNode& node, const std::string& script) {
  const Exit exit = shell(node, script);
  if (exit.code != 2) {
    throw std::runtime_error(script + " exited with " + std::to_string(exit.code) + ": " +
                             exit.err);
  }
  return exit.err;
}

/// That field of each item of a job, from `jobs`.
inline nlohmann::json column_of(const GridNode& node, const std::string& id, const char* field) {
  nlohmann::json column = nlohmann::json::array();
  for (const nlohmann::json& item : node.json({"jobs", id})) {
    column.push_back(item.at(field));
  }
  return column;
}

/// What it prints. Throws unless it succeeds.
inline std::string printed_by(const GridNode& node, const std::string& script) {
  const Exit exit = shell(node, script);
  if (exit.code != 0) {
    throw std::runtime_error(script + " exited with " + std::to_string(exit.code) + ": " +
                             exit.err);
  }
  return exit.out;
}

}  // namespace gridmarket::testing
