#include "nodes/execution/local/job_run.hpp"

#include <fmt/format.h>

#include <array>

#include "nodes/execution/channel_wait.hpp"
#include "nodes/execution/endings.hpp"
#include "nodes/execution/local/job_files.hpp"
#include "nodes/execution/local/stream_capture.hpp"
#include "nodes/execution/runner/messages.hpp"

namespace gridmarket::nodes {
namespace {

/// The variables that a job has unless it sets them. The last three tell it its limits: BLAS
/// libraries follow OpenMP's variable, and Java would size its heap by the whole machine.
std::array<std::string, 6> default_environment(const Limits& limits, const std::string& home) {
  return {fmt::format("PATH={}", kDefaultPath),
          "HOME=" + home,
          "LANG=C.UTF-8",
          fmt::format("GRIDMARKET_MEMORY={}", limits.memory.count),
          fmt::format("OMP_NUM_THREADS={}", limits.cores),
          fmt::format("JAVA_TOOL_OPTIONS=-XX:MaxRAM={} -XX:MaxRAMPercentage=60.0",
                      limits.memory.count)};
}

class JobRun {
 public:
  JobRun(const Job& job, const StopSignal& stop, const JobEvents& events)
      : job_(job),
        stop_(stop),
        events_(events),
        folder_name_(std::to_string(job.contract.attempt.task.item)),
        streams_{{{job, Stream::out}, {job, Stream::err}}} {}

  bool started() const { return started_; }

  JobEnd in(Sandbox& sandbox, const cpu_set_t& processors) {
    if (has_inputs()) {
      stage_inputs(job_, sandbox);
    }
    if (stop_.request() != StopSignal::Request::none) {
      return stopped_in_queue(job_.contract);
    }
    if (sandbox.cgroup()) {
      sandbox.cgroup()->impose(job_.limits);
    }
    sandbox.channel().send(ChannelMessage::start, start_request(sandbox, processors));
    started_ = true;
    events_.started(job_.contract);

    RunnerChannelWait wait(sandbox.channel(), stop_, job_.limits.time, job_.limits.grace,
                           "the sandbox", job_.feed.get());
    RunReport report = await_report(wait);
    if (report.status != 0 && sandbox.cgroup() && sandbox.cgroup()->ran_out_of_memory()) {
      report.limit = Limit::memory;
    }
    JobEnd end = ending_of(job_, report, wait.sent_stop());
    end.out = streams_[0].finish();
    end.err = streams_[1].finish();
    // Files past the disk limit are no result to pass on.
    if (report.start_error != 0 || report.overfull) {
      return end;
    }
    if (!job_.checkpoint.empty()) {
      save_checkpoint(sandbox, end);
    }
    if (!job_.outputs.empty() && end.checkpoint.empty()) {
      collect(sandbox, end);
    }
    return end;
  }

 private:
  /// The runner makes the links, but not the folders that hold them.
  bool has_inputs() const {
    return !job_.inputs.empty() || !job_.resumes_from.empty() || !job_.folders.empty() ||
           std::ranges::any_of(job_.links, [](const JobLink& link) {
             return link.name.find('/') != std::string::npos;
           });
  }

  std::string start_request(const Sandbox& sandbox, const cpu_set_t& processors) const {
    std::string body = raw_bytes(RunRequest{
        job_.limits, processors, static_cast<std::uint32_t>(job_.command.size()), has_inputs(),
        job_.input, job_.low_priority, static_cast<std::uint32_t>(job_.links.size())});
    const auto add = [&](std::string_view word) { body.append(word).push_back('\0'); };
    const auto add_unless_given = [&](std::string_view variable) {
      const std::string_view name = variable.substr(0, variable.find('=') + 1);
      if (std::ranges::none_of(job_.environment,
                               [&](const std::string& given) { return given.starts_with(name); })) {
        add(variable);
      }
    };
    add(folder_name_);
    for (const JobLink& link : job_.links) {
      add(link.name);
      add(link.target);
    }
    std::ranges::for_each(job_.command, add);
    std::ranges::for_each(job_.environment, add);
    std::ranges::for_each(
        default_environment(job_.limits, sandbox.jobs_inside() + "/" + folder_name_),
        add_unless_given);
    return body;
  }

  RunReport await_report(RunnerChannelWait& wait) {
    while (true) {
      const RunnerChannelFrame frame = wait.next();
      if (frame.kind == ChannelMessage::ended) {
        return from_raw_bytes<RunReport>(frame.body);
      }
      capture(frame.kind == ChannelMessage::out ? Stream::out : Stream::err, frame.body);
    }
  }

  void capture(Stream stream, std::string_view text) {
    if (streams_[0].size().count + streams_[1].size().count + std::ssize(text) >
        job_.limits.output.count) {
      throw std::runtime_error("the sandbox did not keep the limit on output");
    }
    const std::string_view live = streams_[static_cast<std::size_t>(stream)].append(text);
    if (!live.empty()) {
      events_.printed(job_.contract, stream, live);
    }
  }

  /// For a job that asks to be restarted, is stopped, or has reached its time limit.
  void save_checkpoint(const Sandbox& sandbox, JobEnd& end) const {
    const bool asks = end.ending == JobEnding::exited && end.code == kRestartCode;
    if (!asks && end.ending != JobEnding::stopped && end.limit != Limit::time) {
      return;
    }
    const std::filesystem::path destination = job_.results / "checkpoint";
    const std::optional<std::string> fault =
        collect_checkpoint(job_, sandbox, folder_name_, destination);
    if (!fault) {
      end.checkpoint = destination;
    } else if (asks) {
      end.ending = JobEnding::missing_output;
      end.cause = fmt::format("it exited with {}, but {}", kRestartCode, *fault);
    } else {
      end.cause += ", and " + *fault;
    }
  }

  void collect(const Sandbox& sandbox, JobEnd& end) const {
    const std::filesystem::path destination = job_.results / "outputs";
    const std::optional<std::string> fault =
        collect_outputs(job_, sandbox, folder_name_, destination);
    if (exists(destination)) {
      end.outputs = destination;
    }
    if (fault && end.ending == JobEnding::exited && end.code == 0) {
      end.ending = JobEnding::missing_output;
      end.cause = *fault;
    }
  }

  const Job& job_;
  const StopSignal& stop_;
  const JobEvents& events_;
  std::string folder_name_;
  std::array<StreamCapture, 2> streams_;
  bool started_ = false;
};

}  // namespace

JobEnd run_job(const Job& job, const cpu_set_t& processors, SandboxPool& pool,
               const StopSignal& stop, const JobEvents& events) {
  JobRun run(job, stop, events);
  try {
    std::unique_ptr<Sandbox> sandbox = pool.take(job);
    JobEnd end = run.in(*sandbox, processors);
    pool.give_back(job, std::move(sandbox));
    return end;
  } catch (const std::exception& error) {
    return {.contract = job.contract,
            .ending = run.started() ? JobEnding::lost : JobEnding::not_started,
            .cause = error.what()};
  }
}

}  // namespace gridmarket::nodes
