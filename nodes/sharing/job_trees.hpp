// Gives a job the trees that its --shared, --with and --image name.
#pragma once

#include "nodes/control/job_requests.hpp"
#include "nodes/sharing/shared_sources.hpp"

namespace gridmarket::nodes {

/// Adds the trees to the request, with their variables and their size. Returns the architecture
/// that they need, or nothing. Throws InputError, with the option and the file.
std::optional<std::string> add_trees(SubmitRequest& request, SharedSources& sources,
                                     const std::function<void()>& heartbeat);

}  // namespace gridmarket::nodes
