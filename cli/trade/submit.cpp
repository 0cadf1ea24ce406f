// `gridmarket submit`: hands a job or an array to the node, and prints its ID.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/notice.hpp"
#include "cli/trade/parts/array_options.hpp"
#include "cli/trade/parts/attended_job.hpp"
#include "cli/trade/parts/job_calls.hpp"
#include "cli/trade/parts/job_inputs.hpp"
#include "cli/trade/parts/signals.hpp"
#include "nodes/system/files.hpp"

namespace gridmarket::cli {
namespace {

struct SubmitOptions {
  std::vector<Option> options() {
    std::vector<Option> all = job.options();
    std::ranges::move(array.options(), std::back_inserter(all));
    all.push_back({"--wait", "", "Wait for the job to end; Ctrl-C cancels it", &wait});
    return all;
  }

  JobOptions job;
  ArrayOptions array;
  bool wait = false;
};

/// False if it could not be written. The job runs all the same, so the user is told its ID.
bool print_id(const std::string& id) {
  try {
    nodes::write_whole(STDOUT_FILENO, id + '\n');
    return true;
  } catch (const std::system_error& error) {
    print_notice(fmt::format("job {} is submitted, but its ID cannot be written: {}", id,
                             error.code().message()));
    return false;
  }
}

int submit_and_wait(const std::filesystem::path& folder, const nodes::SubmitRequest& request) {
  const AttendedJob job(folder, request);
  const bool printed = print_id(job.id());
  if (job.is_private()) {
    // Its logs go with the market, and standard output is the ID's alone.
    print_logs(job.folder(), job.id(), true, STDERR_FILENO);
  }
  const nodes::Conclusion conclusion = job.await_end();
  const int code = report_conclusion(job.id(), conclusion);
  if (conclusion.tally.failed > 0) {
    hint_at_unsent_file(request);
  }
  return printed ? code : kFailure;
}

int submit_and_leave(const std::filesystem::path& folder, const nodes::SubmitRequest& request) {
  const nodes::Acknowledgement answer = submit_job(folder, request);
  const bool printed = print_id(answer.id);
  if (answer.refusal) {
    print_notice(fmt::format("job {} failed: {}", answer.id, *answer.refusal));
  }
  hint_at_unsent_file(request);
  return answer.refusal || !printed ? kFailure : kSuccess;
}

int run_submit(const SubmitOptions& options) {
  nodes::SubmitRequest request = options.job.request();
  request.plan.keep_inputs = true;
  options.array.apply(options.job, request);
  try {
    const JobInputs files(options.job, request);
    return (options.wait ? submit_and_wait : submit_and_leave)(options.job.folder.path(), request);
  } catch (const Interrupted& interruption) {
    print_notice(interruption.what());
    return kInterrupted;
  }
}

}  // namespace

Command submit_command() {
  const auto options = std::make_shared<SubmitOptions>();
  return {
      .name = "submit",
      .summary = "Hand a job or an array to the node, and print its ID",
      .example = "gridmarket submit --array 1-1000 --output out.csv -- ./simulate --seed {}",
      .options = options->options(),
      .run = [options] { return run_submit(*options); },
  };
}

}  // namespace gridmarket::cli
