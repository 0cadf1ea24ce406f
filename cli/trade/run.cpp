// `gridmarket run`: runs one job, and behaves as its command would.
#include "cli/commands.hpp"
#include "cli/trade/parts/attended_job.hpp"
#include "cli/trade/parts/instruction.hpp"
#include "cli/trade/parts/job_calls.hpp"
#include "cli/trade/parts/job_options.hpp"
#include "cli/trade/parts/sheet.hpp"

namespace gridmarket::cli {
namespace {

constexpr int kCouldNotRun = 125;

int exit_code_of(const nodes::Conclusion& conclusion) {
  if (!conclusion.failure) {
    return kSuccess;
  }
  const nodes::JobRow& task = *conclusion.failure;
  // A command that fails has said why itself.
  if (!task.exit_code || task.reason != nodes::exit_in_words(*task.exit_code)) {
    report_conclusion(conclusion);
  }
  if (task.state == TaskState::kAborted) {
    return kInterrupted;
  }
  const int code = task.exit_code.value_or(kCouldNotRun);
  return code > 0 && code < 256 ? code : kFailure;
}

void relay_output(const AttendedJob& job, const FolderOption& folder) {
  try {
    print_logs(job.folder(), job.id(), true);
  } catch (const std::system_error&) {
    // No one reads the output any more, which would have ended the command itself.
    instruct(folder, nodes::CancelRequest{job.id()});
  }
}

int run_attended(const JobOptions& options) {
  const nodes::SubmitRequest request = options.request();
  try {
    const AttendedJob job(options.folder.path(), request);
    relay_output(job, {job.folder()});
    return exit_code_of(await_job(job.folder(), job.id()));
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    print_notice(error.what());
    return kCouldNotRun;
  }
}

}  // namespace

Command run_command() {
  const auto options = std::make_shared<JobOptions>();
  return {
      .name = "run",
      .summary = "Run a command on the grid, and show its output as it comes",
      .example = "gridmarket run --input data.csv --output fit.png -- ./analyse data.csv",
      .options = options->options(),
      .run = [options] { return run_attended(*options); },
  };
}

}  // namespace gridmarket::cli
