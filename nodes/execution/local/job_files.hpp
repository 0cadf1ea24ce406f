// Brings a job's inputs into its sandbox and its outputs out, while no process of a job is there.
#pragma once

#include <optional>

#include "nodes/execution/job.hpp"
#include "nodes/execution/local/sandbox.hpp"

namespace gridmarket::nodes {

/// Whether `name` is a path below the working folder.
bool stays_in_folder(const std::string& name);

/// Copies `inputs` to where the runner makes the next working folder of them.
void stage_inputs(const std::filesystem::path& inputs, const Sandbox& sandbox);

/// Moves plain files and folders to their own paths under `destination`, and follows no link on the
/// way. Gives the first of `names` that it could not collect.
std::optional<std::string> collect_outputs(const std::filesystem::path& working_folder,
                                           const std::vector<std::string>& names,
                                           const std::filesystem::path& destination);

}  // namespace gridmarket::nodes
