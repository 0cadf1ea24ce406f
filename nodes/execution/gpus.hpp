// This machine's NVIDIA GPUs, and what a sandbox needs in order to use one.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "market/values/bytes.hpp"
#include "nodes/execution/job.hpp"

namespace gridmarket::nodes {

struct Gpu {
  /// The N of /dev/nvidiaN.
  int number = 0;
  std::string model;
  Bytes memory;
};

/// Asks nvidia-smi, and gives them by rising number. Throws std::runtime_error with the cause.
std::vector<Gpu> find_gpus();

/// The numbers of those that Slurm has given to this process's step.
std::vector<int> gpus_of_slurm_step();

/// Gives the job those GPUs' files in `device_folder`, and the driver's libraries.
void attach_gpus(Job& job, const std::vector<int>& numbers,
                 const std::filesystem::path& device_folder);

}  // namespace gridmarket::nodes
