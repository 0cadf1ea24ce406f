// The requests that several commands make about a job, with what they print.
#pragma once

#include <filesystem>
#include <functional>

#include "nodes/control/job_requests.hpp"

namespace gridmarket::cli {

/// It holds the stop signals. If one comes, either it throws Interrupted and there is no job, or it
/// returns the job and the signal is pending.
nodes::Acknowledgement submit_job(const std::filesystem::path& folder,
                                  nodes::SubmitRequest request);

/// Prints the job's standard error and the node's notices, and passes on the rest.
void read_logs(const std::filesystem::path& folder, const nodes::LogsRequest& request,
               const std::function<void(const nodes::Output&)>& on_output,
               const std::function<void(std::uint64_t offset)>& on_input_wanted = {});
/// The job's standard output goes to the descriptor `out`.
void print_logs(const std::filesystem::path& folder, const std::string& id, bool follow, int out);

/// With several IDs, throws InputError for one that names nothing, before any is acted on.
void check_ids(const std::filesystem::path& folder, const std::vector<std::string>& ids);

/// Shows an array's progress on a terminal.
nodes::Conclusion await_job(const std::filesystem::path& folder, const std::string& id);

/// Says what went wrong, if anything, and returns the exit code.
int report_conclusion(const std::string& id, const nodes::Conclusion& conclusion);

}  // namespace gridmarket::cli
