// `gridmarket run`: runs one job, and behaves as its command would.
#include <csignal>

#include "cli/commands.hpp"
#include "cli/notice.hpp"
#include "cli/trade/parts/attended_job.hpp"
#include "cli/trade/parts/job_calls.hpp"
#include "cli/trade/parts/job_options.hpp"
#include "nodes/control/client.hpp"

namespace gridmarket::cli {
namespace {

constexpr int kCouldNotRun = 125;
constexpr int kNoReader = 128 + SIGPIPE;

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

/// Output that cannot be written cancels the job, as it would have ended the command itself.
int see_through(const AttendedJob& job) {
  try {
    print_logs(job.folder(), job.id(), true);
  } catch (const std::system_error& error) {
    nodes::ask(job.folder(), nodes::CancelRequest{job.id()});
    const nodes::Conclusion conclusion = await_job(job.folder(), job.id());
    if (error.code() != std::errc::broken_pipe) {
      throw std::system_error(error.code(), "cannot pass on the job's output");
    }
    return conclusion.tally.aborted > 0 ? kNoReader : exit_code_of(conclusion);
  }
  return exit_code_of(await_job(job.folder(), job.id()));
}

int run_attended(const JobOptions& options) {
  const nodes::SubmitRequest request = options.request();
  try {
    return see_through(AttendedJob(options.folder.path(), request));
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
