// The requests that several commands make about a job, with what they print.
#pragma once

#include <unistd.h>

#include <filesystem>

#include "nodes/control/job_requests.hpp"

namespace gridmarket::cli {

nodes::Acknowledgement submit_job(const std::filesystem::path& folder,
                                  const nodes::SubmitRequest& request);

/// The job's standard output goes to the descriptor `out`, and its standard error to ours.
void print_logs(const std::filesystem::path& folder, const std::string& id, bool follow,
                int out = STDOUT_FILENO);

/// Shows an array's progress on a terminal.
nodes::Conclusion await_job(const std::filesystem::path& folder, const std::string& id);

/// Says what went wrong, if anything, and returns the exit code.
int report_conclusion(const nodes::Conclusion& conclusion);

}  // namespace gridmarket::cli
