// What a node's owner decides about the sandbox.
#pragma once

#include <filesystem>
#include <vector>

#include "market/values/fields.hpp"

namespace gridmarket::nodes {

struct SandboxSettings {
  /// Holds the jobs' working folders. It is the executor's alone, which makes and empties it.
  std::filesystem::path scratch;
  /// Folders that jobs may read besides the system's.
  std::vector<std::filesystem::path> readable;
  /// Folders that jobs never see, even under a readable one: the node's own above all.
  std::vector<std::filesystem::path> hidden;
  /// Without the sandbox a job keeps its limits, but can do whatever the node's user can.
  bool enabled = true;
  /// The numbers of the GPUs that jobs may be given, and the folder with their device files.
  std::vector<int> gpus;
  std::filesystem::path gpu_devices;

  GRIDMARKET_FIELDS(scratch, readable, hidden, enabled, gpus, gpu_devices)
};

}  // namespace gridmarket::nodes
