// Sends this very program along with a job, so that a seller needs nothing installed.
#pragma once

#include "nodes/control/job_requests.hpp"

namespace gridmarket::cli {

/// Adds the program, its loader and its libraries to the inputs, and begins the command with it.
/// With the same libraries, every seller computes what this machine would.
void send_own_program(nodes::SubmitRequest& request);

}  // namespace gridmarket::cli
