#include "nodes/execution/slurm/step.hpp"

#include <fmt/format.h>

#include "nodes/execution/channel_wait.hpp"
#include "nodes/execution/slurm/step_wire.hpp"

namespace gridmarket::nodes {
namespace {

constexpr const char* kStepName = "its step";
/// srun has this long to exit by itself once its input is closed.
constexpr Duration kSrunExitPatience = 3s;
/// Slurm says how a job ended only once it has cleared up after it.
constexpr Duration kCompletingPatience = 5s;
/// The step copies a job's files outside the job's time limit.
constexpr Duration kStagingPatience = 10min;
/// The site's prologs run before the step does.
constexpr Duration kPrologPatience = 10min;

}  // namespace

SlurmStep::SlurmStep(const Cluster& cluster, AllocationId id, const Need& need,
                     SandboxSettings sandbox, const StopSignal& stop)
    : cluster_(cluster), id_(id), stop_(stop), scratch_(sandbox.scratch, "step-") {
  auto [ours, theirs] = socket_pair();
  channel_.emplace(std::move(ours));
  srun_.emplace(cluster.step_command(id, need),
                std::vector{theirs.get(), theirs.get(), srun_errors_.get()},
                Cluster::environment());
  theirs = Descriptor();

  sandbox.hidden.push_back(std::exchange(sandbox.scratch, scratch_.path()));
  channel_->send(ChannelMessage::ready, to_step_wire(StepSettings{std::move(sandbox), need.cores}));
  try {
    skip_to_greeting();
    RunnerChannelWait(*channel_, stop_, 0s, {}, kStepName).next();
  } catch (const std::exception& symptom) {
    throw explain(symptom);
  }
}

SlurmStep::~SlurmStep() {
  channel_->hang_up();
  srun_->end_by(this_instant() + kSrunExitPatience);
}

JobEnd SlurmStep::run(const Job& job, const JobEvents& events) {
  channel_->send(ChannelMessage::start, to_step_wire(job));
  try {
    RunnerChannelWait wait(*channel_, stop_, job.limits.time + kStagingPatience, job.limits.grace,
                           kStepName, job.feed.get());
    while (true) {
      const RunnerChannelFrame frame = wait.next();
      if (frame.kind == ChannelMessage::ended) {
        return from_step_wire<JobEnd>(frame.body);
      }
      if (frame.kind == ChannelMessage::started) {
        events.started(job.contract);
      } else {
        events.printed(job.contract, frame.kind == ChannelMessage::out ? Stream::out : Stream::err,
                       frame.body);
      }
    }
  } catch (const std::exception& symptom) {
    throw explain(symptom);
  }
}

bool SlurmStep::has_ended() const noexcept {
  pollfd closing{channel_->descriptor(), POLLRDHUP, 0};
  return poll(&closing, 1, 0) > 0;
}

void SlurmStep::skip_to_greeting() const {
  const Instant deadline = this_instant() + kPrologPatience;
  for (std::string seen; !seen.ends_with(kStepGreeting);) {
    std::array<pollfd, 2> watched{
        {{channel_->descriptor(), POLLIN, 0}, {stop_.descriptor(), POLLIN, 0}}};
    char next = 0;
    if (!await_any(watched, deadline) || watched[0].revents == 0 ||
        read(channel_->descriptor(), &next, 1) != 1) {
      throw std::runtime_error("its step did not start");
    }
    seen.erase(0, seen.size() / kStepGreeting.size());
    seen += next;
  }
}

std::runtime_error SlurmStep::explain(const std::exception& symptom) {
  channel_->hang_up();
  srun_->end_by(this_instant() + kSrunExitPatience);
  const std::string words = last_lines(read_memory_file(srun_errors_));
  return std::runtime_error(
      fmt::format("{}: {}", describe_allocation(), words.empty() ? symptom.what() : words));
}

std::string SlurmStep::describe_allocation() const {
  const Instant deadline = this_instant() + kCompletingPatience;
  try {
    for (Duration pause = 100ms;; pause *= 2) {
      const std::vector<QueueEntry> queue = cluster_.queue();
      const auto ours = std::ranges::find(queue, id_, &QueueEntry::id);
      if (ours == queue.end()) {
        return fmt::format("Slurm's job {} is gone", fmt::underlying(id_));
      }
      if (ours->state != "COMPLETING" || this_instant() > deadline) {
        return ours->describe();
      }
      await_input(stop_.descriptor(), this_instant() + pause);
    }
  } catch (const std::exception&) {
    return fmt::format("Slurm's job {} is out of reach", fmt::underlying(id_));
  }
}

}  // namespace gridmarket::nodes
