#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "nodes/execution/gpus.hpp"
#include "nodes/execution/input_feed.hpp"
#include "nodes/execution/local_executor.hpp"
#include "nodes/execution/runner/runner_channel.hpp"
#include "nodes/execution/slurm/step_wire.hpp"
#include "nodes/execution/slurm/suspensions.hpp"
#include "nodes/execution/slurm_executor.hpp"

namespace gridmarket::nodes {
namespace {

/// Time for Slurm's SIGTERM to follow its SIGCONT.
constexpr Duration kSignalSequenceTime = 2s;
constexpr int kRunTimePerWait = 20;
constexpr Duration kLongestResultWait = 500ms;

sigset_t only_sigcont() {
  sigset_t signals{};
  sigaddset(&signals, SIGCONT);
  return signals;
}

/// To end an allocation, Slurm sends SIGCONT and then SIGTERM to all its processes. A job that ends
/// that way is a lost attempt. So after a SIGCONT the step waits for its own SIGTERM, and dies
/// without reporting a result. The two signals may also cross, and the job may get its SIGTERM a
/// moment before the step does, so every result waits a little. Short jobs, which are seldom hit,
/// hardly wait.
void await_termination(Duration ran) {
  std::this_thread::sleep_for(std::min(ran / kRunTimePerWait, kLongestResultWait));
  const sigset_t signals = only_sigcont();
  const timespec at_once{};
  if (sigtimedwait(&signals, nullptr, &at_once) == SIGCONT) {
    std::this_thread::sleep_for(kSignalSequenceTime);
  }
}

/// Time that a job spent suspended is free, and must not be what uses up its limit.
JobEnd allowing_for(Duration suspended, JobEnd end) {
  if (suspended > 0s && end.limit == Limit::time) {
    return {.contract = end.contract,
            .ending = JobEnding::lost,
            .cause = "Slurm kept the job suspended until it was out of time"};
  }
  end.ran -= std::min(end.ran, suspended);
  return end;
}

JobEvents events_for(const RunnerChannel& node, Suspensions& suspensions) {
  return {.started =
              [&](const ContractId&) {
                suspensions.take();
                node.send(ChannelMessage::started);
              },
          .printed =
              [&](const ContractId&, Stream stream, std::string_view text) {
                node.send(stream == Stream::out ? ChannelMessage::out : ChannelMessage::err, text);
              },
          .ended =
              [&](JobEnd end) {
                const Duration suspended = suspensions.take();
                await_termination(end.ran);
                node.send(ChannelMessage::ended,
                          to_step_wire(allowing_for(suspended, std::move(end))));
              }};
}

std::unique_ptr<Executor> open_step(StepSettings settings, const RunnerChannel& node,
                                    Suspensions& suspensions) {
  if (!exists(settings.sandbox.scratch)) {
    throw std::runtime_error(fmt::format("this machine does not share the folder {}",
                                         settings.sandbox.scratch.parent_path().string()));
  }
  if (const std::optional<BackendProblem> trouble = check_sandbox(settings.sandbox)) {
    throw std::runtime_error(fmt::format("{}; {}", trouble->cause, trouble->remedy));
  }
  settings.sandbox.gpus = gpus_of_slurm_step();
  node.send(ChannelMessage::ready);
  return make_local_executor(settings.sandbox, settings.cores, events_for(node, suspensions));
}

}  // namespace

void serve_slurm_step() {
  const sigset_t signals = only_sigcont();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  or_throw(static_cast<int>(write(STDOUT_FILENO, kStepGreeting.data(), kStepGreeting.size())),
           "writing to the node");
  RunnerChannel node{Descriptor(STDIN_FILENO), Descriptor(STDOUT_FILENO)};
  Suspensions suspensions;
  std::unique_ptr<Executor> executor;
  ContractId current;
  std::shared_ptr<InputFeed> feed;
  while (node.read()) {
    while (const std::optional<RunnerChannelFrame> frame = node.next()) {
      if (!executor) {
        executor = open_step(from_step_wire<StepSettings>(frame->body), node, suspensions);
      } else if (frame->kind == ChannelMessage::start) {
        Job job = from_step_wire<Job>(frame->body);
        current = job.contract;
        job.feed = feed = std::make_shared<InputFeed>(
            [&](std::uint64_t /*offset*/) { node.send(ChannelMessage::wants_input); });
        executor->start(std::move(job));
      } else if (frame->kind == ChannelMessage::stop) {
        executor->stop(current);
      } else if (frame->kind == ChannelMessage::input) {
        feed->give(std::string(frame->body));
      } else {
        feed->give(std::nullopt);
      }
    }
  }
}

}  // namespace gridmarket::nodes
