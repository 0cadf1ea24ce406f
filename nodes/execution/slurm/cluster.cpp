#include "nodes/execution/slurm/cluster.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <sstream>

#include "nodes/execution/child_process.hpp"

namespace gridmarket::nodes {
namespace {

/// An allocation's script only keeps it open, while jobs run beside it in a step. The script ends
/// after about two minutes without a step, so that a node that stays dead leaves nothing behind.
/// It finds the step by its last argument among this machine's processes, and asks Slurm nothing.
constexpr const char* kHoldingScript = R"(--wrap=alone=0
while [ $alone -lt 2 ] && sleep 60; do
  alone=$((alone + 1))
  if grep -qsxz "gridmarket-[a]llocation-$SLURM_JOB_ID" /proc/[0-9]*/cmdline; then alone=0; fi
done)";

/// A node that stops waits no longer than this for a Slurm that is down.
constexpr Duration kCancelAllPatience = 3s;

std::string own_slurm_jobs() {
  return fmt::format("--user={}", geteuid());
}

}  // namespace

Cluster::Cluster(SlurmSettings settings, std::string job_name, int alarm)
    : settings_(std::move(settings)), job_name_(std::move(job_name)), alarm_(alarm) {
  settings_.program = weakly_canonical(settings_.program);
}

SlurmPartition Cluster::survey() {
  SlurmState state{.partitions = show("partitions")};
  if (config_.empty()) {
    config_ = show("config");
  }
  state.config = config_;
  std::optional<SlurmReservation> reservation;
  if (!settings_.reservation.empty()) {
    reservation = read_reservation(show("reservation=" + settings_.reservation),
                                   Time{std::chrono::seconds(std::time(nullptr))});
  }
  try {
    state.nodes = show(reservation ? "nodes=" + reservation->machines : "nodes");
  } catch (const std::runtime_error& error) {
    // This is the answer under PrivateData=nodes.
    if (std::string_view(error.what()).find("permission denied") == std::string_view::npos) {
      throw;
    }
  }
  SlurmPartition partition = read_partition(state, settings_.partition);
  partition.gives_whole_machines |= std::ranges::count(settings_.options, "--exclusive") > 0;
  if (reservation) {
    partition.cores = std::clamp(reservation->cores, 1, partition.cores);
    partition.reserved_for = reservation->left;
    // Slurm refuses a job that would outlast the reservation, by the time that it is submitted.
    partition.longest = std::min<Duration>(
        partition.longest, std::chrono::floor<std::chrono::minutes>(reservation->left) - 2min);
    if (partition.longest <= 0s) {
      throw std::runtime_error("Slurm's reservation is about to end");
    }
  }
  return partition;
}

std::vector<QueueEntry> Cluster::queue() const {
  return read_queue(
      ask({"squeue", "--noheader", "--all", "--states=all", own_slurm_jobs(), kSqueueFormat}));
}

std::optional<Need> Cluster::purpose_of(const QueueEntry& entry) const {
  if (entry.name != job_name_) {
    return std::nullopt;
  }
  Need need;
  Duration::rep time = 0;
  std::istringstream(entry.comment) >> need.cores >> need.memory.count >> time >> need.open_ended >>
      need.gpus;
  need.time = Duration{time};
  return need.cores > 0 && need.memory.count > 0 ? need : Need{};
}

AllocationId Cluster::submit(const Need& need, Duration time,
                             const SlurmPartition& partition) const {
  return read_submission(ask(sbatch(need, time, partition)));
}

std::string Cluster::rehearse(const Need& need, Duration time,
                              const SlurmPartition& partition) const {
  std::vector<std::string> command = sbatch(need, time, partition);
  command.emplace_back("--test-only");
  const std::string answer = ask(command);
  constexpr std::string_view kWords = " to start at ";
  std::time_t start = 0;
  if (const std::size_t at = answer.find(kWords); at != std::string::npos) {
    std::istringstream(answer.substr(at + kWords.size())) >> start;
  }
  return start > 0 ? fmt::format("{:%F %R}", fmt::localtime(start)) : "";
}

void Cluster::cancel(AllocationId id) const {
  ask({"scancel", "--quiet", std::to_string(fmt::underlying(id))});
}

void Cluster::cancel_all(const std::vector<AllocationId>& known) const {
  ask({"scancel", "--quiet", own_slurm_jobs(), "--name=" + job_name_}, kCancelAllPatience);
  if (!known.empty()) {
    std::vector<std::string> command{"scancel", "--quiet"};
    for (const AllocationId id : known) {
      command.push_back(std::to_string(fmt::underlying(id)));
    }
    ask(command, kCancelAllPatience);
  }
}

std::vector<std::string> Cluster::step_command(AllocationId id, const Need& need) const {
  // The step of a node that was killed may still be ending, hence --overlap. Without --unbuffered,
  // Slurm holds back output until a line ends.
  return {"srun",
          fmt::format("--jobid={}", fmt::underlying(id)),
          "--nodes=1",
          "--ntasks=1",
          fmt::format("--cpus-per-task={}", need.cores),
          need.gpus > 0 ? fmt::format("--gres=gpu:{}", need.gpus) : "--gres=none",
          "--threads-per-core=1",
          "--overlap",
          "--unbuffered",
          "--quiet",
          "--mpi=none",
          "--chdir=/",
          settings_.program,
          "slurm-step",
          fmt::format("gridmarket-allocation-{}", fmt::underlying(id))};
}

std::vector<std::string> Cluster::environment() {
  // Only what finds Slurm, and says who asks and who pays. Others, such as SBATCH_ARRAY_INX,
  // SQUEUE_STATES or the SLURM_* of an enclosing job, would change what the commands do.
  std::vector<std::string> variables{"SLURM_TIME_FORMAT=%s"};
  for (const char* name :
       {"PATH", "HOME", "USER", "LOGNAME", "LD_LIBRARY_PATH", "KRB5CCNAME", "SLURM_CONF",
        "SLURM_CONF_SERVER", "SLURM_JWT", "SBATCH_ACCOUNT", "SBATCH_QOS", "SBATCH_WCKEY"}) {
    if (const char* value = std::getenv(name)) {
      variables.push_back(fmt::format("{}={}", name, value));
    }
  }
  return variables;
}

std::vector<std::string> Cluster::sbatch(const Need& need, Duration time,
                                         const SlurmPartition& partition) const {
  // The owner's options come first, so that ours override them.
  std::vector<std::string> command{"sbatch"};
  command.insert(command.end(), settings_.options.begin(), settings_.options.end());
  command.insert(command.end(),
                 {"--no-requeue", "--nodes=1", "--ntasks=1", "--threads-per-core=1", "--chdir=/",
                  "--output=/dev/null", "--job-name=" + job_name_, "--partition=" + partition.name,
                  fmt::format("--cpus-per-task={}", need.cores),
                  fmt::format("--time={}", std::chrono::ceil<std::chrono::minutes>(time).count()),
                  fmt::format("--comment={} {} {} {:d} {}", need.cores, need.memory.count,
                              need.time.count(), need.open_ended, need.gpus),
                  kHoldingScript});
  Bytes largest;
  for (const SlurmMachine& machine : partition.machines) {
    largest = std::max(largest, machine.cores >= need.cores ? machine.memory : Bytes{});
  }
  if (largest.count > 0) {
    // A job that fits the largest machine only without the margin goes without it.
    const std::int64_t ample = need.memory.count + kAllocationMemoryMargin.count;
    command.push_back(fmt::format(
        "--mem={}M", std::max(need.memory.count, std::min(ample, largest.count)) >> 20));
  }
  if (need.gpus > 0) {
    command.push_back(fmt::format("--gres=gpu:{}", need.gpus));
  }
  if (!settings_.reservation.empty()) {
    command.push_back("--reservation=" + settings_.reservation);
  }
  return command;
}

std::string Cluster::ask(const std::vector<std::string>& command, Duration patience) const {
  const Descriptor out = memory_file();
  const Descriptor err = memory_file();
  ChildProcess process(command, {-1, out.get(), err.get()}, environment());
  const bool succeeded = process.end_by(this_instant() + patience, alarm_);
  std::string printed = read_memory_file(out) + '\n' + read_memory_file(err);
  if (!succeeded) {
    const std::string words = last_lines(printed);
    throw std::runtime_error(
        fmt::format("Slurm's {} failed: {}", command.front(), words.empty() ? "no answer" : words));
  }
  return printed;
}

std::string Cluster::show(const std::string& subject) const {
  return ask({"scontrol", "--all", "--oneliner", "show", subject});
}

}  // namespace gridmarket::nodes
