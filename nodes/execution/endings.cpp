#include "nodes/execution/endings.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "market/values/units.hpp"
#include "nodes/execution/local/job_files.hpp"
#include "nodes/execution/runner/runner_channel.hpp"

namespace gridmarket::nodes {
namespace {

constexpr int kSignalledCode = 128;
/// Leaves room in a frame for all else that goes with a command.
constexpr std::size_t kLargestCommand = kLargestRunnerChannelFrame / 2;

std::optional<std::string> fault_in_job(const Job& job, int widest_job) {
  if (job.command.empty() || job.command.front().empty()) {
    return "it has no command";
  }
  if (job.limits.cores < 1 || job.limits.cores > widest_job) {
    return fmt::format("it needs {} cores, and the most here is {}", job.limits.cores, widest_job);
  }
  std::size_t size = 0;
  for (const auto* words : {&job.command, &job.environment, &job.outputs}) {
    for (const std::string& word : *words) {
      size += word.size() + sizeof(std::size_t);
      if (word.find('\0') != std::string::npos) {
        return "its command, environment or outputs hold a zero byte";
      }
    }
  }
  if (size > kLargestCommand) {
    return fmt::format("its command and environment are over {} MiB", kLargestCommand >> 20);
  }
  const auto outside = std::ranges::find_if_not(job.outputs, stays_in_folder);
  if (outside != job.outputs.end()) {
    return fmt::format("the output '{}' is not inside the working folder", *outside);
  }
  if (!std::ranges::all_of(job.folders, stays_in_folder) ||
      !std::ranges::all_of(job.links, stays_in_folder, &JobLink::name)) {
    return "a folder or link that it wants made is not inside the working folder";
  }
  if (!job.checkpoint.empty() && !stays_in_folder(job.checkpoint)) {
    return fmt::format("the checkpoint '{}' is not inside the working folder", job.checkpoint);
  }
  return std::nullopt;
}

std::string limit_in_words(Limit limit, const Limits& limits) {
  switch (limit) {
    case Limit::time:
      return "time limit of " + gridmarket::to_string(limits.time);
    case Limit::memory:
      return "memory limit of " + to_string(limits.memory);
    case Limit::processes:
      return fmt::format("limit of {} processes", limits.processes);
    case Limit::disk:
      return "disk limit of " + to_string(limits.disk);
    default:
      return "output limit of " + to_string(limits.output);
  }
}

}  // namespace

std::optional<JobEnd> refusal_of(const Job& job, int widest_job) {
  std::optional<std::string> fault = fault_in_job(job, widest_job);
  if (!fault) {
    return std::nullopt;
  }
  return never_started(job.contract, std::move(*fault));
}

JobEnd never_started(const ContractId& contract, std::string cause) {
  return {.contract = contract, .ending = JobEnding::not_started, .cause = std::move(cause)};
}

JobEnd stopped_in_queue(const ContractId& contract) {
  return {.contract = contract,
          .ending = JobEnding::stopped,
          .code = kSignalledCode + SIGTERM,
          .cause = "stopped before it started"};
}

JobEnd ending_of(const Job& job, const RunReport& report, bool was_stopped) {
  const bool signalled = WIFSIGNALED(report.status);
  JobEnd end{
      .contract = job.contract,
      .code = signalled ? kSignalledCode + WTERMSIG(report.status) : WEXITSTATUS(report.status),
      .ran = report.ran,
      .input_read = report.input_read,
      .used = report.used};
  if (report.start_error != 0) {
    end.ending = JobEnding::not_started;
    end.ran = {};
    end.cause = fmt::format(
        "cannot run '{}': {}{}", job.command.front(),
        std::generic_category().message(report.start_error),
        report.start_error == ENOEXEC ? "; a script must start with a line such as #!/bin/sh" : "");
  } else if (report.limit != Limit::none) {
    end.ending = JobEnding::over_limit;
    end.limit = report.limit;
    end.cause = report.limit == Limit::input
                    ? "its standard input broke off, since 'run' could no longer pass it on"
                    : "stopped at its " + limit_in_words(report.limit, job.limits);
  } else if (was_stopped) {
    end.ending = JobEnding::stopped;
    end.cause = "stopped on request";
  } else if (signalled) {
    const char* name = sigdescr_np(WTERMSIG(report.status));
    end.ending = JobEnding::signalled;
    end.cause = fmt::format("killed by signal {} ({})", WTERMSIG(report.status),
                            name != nullptr ? name : "real-time");
  }
  return end;
}

}  // namespace gridmarket::nodes
