#include "nodes/execution/slurm/cluster.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "nodes/execution/child_process.hpp"

namespace gridmarket::nodes {
namespace {

/// An allocation's script only holds its place, and jobs run beside it in a numbered step. It ends
/// after two minutes or so without one, so that a node that stays dead leaves nothing behind.
constexpr const char* kHoldingScript = R"(--wrap=alone=0
while [ $alone -lt 2 ] && sleep 60; do
  steps=$(squeue --noheader --steps --jobs="$SLURM_JOB_ID" --format=%i) || continue
  case $steps in *.[0-9]*) alone=0 ;; *) alone=$((alone + 1)) ;; esac
done)";

constexpr std::size_t kLongestComplaint = 400;
/// Shutting down does not wait longer for a Slurm that is down.
constexpr Duration kFarewellToSlurm = 3s;

std::string own_slurm_jobs() {
  return fmt::format("--user={}", geteuid());
}

}  // namespace

Cluster::Cluster(SlurmSettings settings, std::string job_name, int alarm)
    : settings_(std::move(settings)), job_name_(std::move(job_name)), alarm_(alarm) {
  settings_.program = weakly_canonical(settings_.program);
}

SlurmPartition Cluster::survey() const {
  std::vector<std::string> sinfo{"sinfo", "--noheader", "--all", "--Node", kSinfoFormat};
  if (settings_.reservation.empty()) {
    return read_partition(ask(sinfo), settings_.partition);
  }
  const Time now{std::chrono::seconds(std::time(nullptr))};
  const SlurmReservation reservation = read_reservation(
      ask({"scontrol", "--oneliner", "show", "reservation=" + settings_.reservation}), now);
  sinfo.push_back("--nodes=" + reservation.machines);
  SlurmPartition partition = read_partition(ask(sinfo), settings_.partition);
  partition.cores = std::min(partition.cores, reservation.cores);
  partition.widest = std::min(partition.widest, reservation.cores);
  partition.reserved_for = reservation.left;
  // Slurm refuses a job that would outlast the reservation, by the time that it is submitted.
  partition.longest = std::min<Duration>(
      partition.longest, std::chrono::floor<std::chrono::minutes>(reservation.left) - 2min);
  return partition;
}

std::vector<FoundAllocation> Cluster::allocations() const {
  std::vector<FoundAllocation> found;
  for (QueueEntry& entry :
       read_queue(ask({"squeue", "--noheader", "--all", "--states=all", own_slurm_jobs(),
                       "--name=" + job_name_, kSqueueFormat}))) {
    AllocationShape shape{.time = entry.left};
    std::istringstream(entry.comment) >> shape.cores >> shape.memory.count;
    found.push_back({std::move(entry), shape});
  }
  return found;
}

AllocationId Cluster::submit(const AllocationShape& shape, const SlurmPartition& partition) const {
  return AllocationId{std::stoull(ask(sbatch(shape, partition)))};
}

void Cluster::rehearse(const AllocationShape& shape, const SlurmPartition& partition) const {
  std::vector<std::string> command = sbatch(shape, partition);
  command.emplace_back("--test-only");
  ask(command);
}

void Cluster::cancel(AllocationId id) const {
  ask({"scancel", "--quiet", std::to_string(static_cast<std::uint64_t>(id))});
}

void Cluster::cancel_all() const {
  ask({"scancel", "--quiet", own_slurm_jobs(), "--name=" + job_name_}, kFarewellToSlurm);
}

std::vector<std::string> Cluster::step_command(AllocationId id,
                                               const AllocationShape& shape) const {
  // The step of a node that was killed may still be ending, hence --overlap. Without --unbuffered,
  // Slurm holds back output until a line ends.
  return {"srun",
          fmt::format("--jobid={}", static_cast<std::uint64_t>(id)),
          "--nodes=1",
          "--ntasks=1",
          fmt::format("--cpus-per-task={}", shape.cores),
          "--overlap",
          "--unbuffered",
          "--quiet",
          "--mpi=none",
          "--chdir=/",
          settings_.program,
          "slurm-step"};
}

std::vector<std::string> Cluster::environment() {
  // Variables such as SBATCH_PARTITION and SQUEUE_STATES would change what the commands do.
  std::vector<std::string> variables{"SLURM_TIME_FORMAT=%s"};
  for (const char* name : {"PATH", "HOME", "LD_LIBRARY_PATH", "SLURM_CONF", "SLURM_CONF_SERVER"}) {
    if (const char* value = std::getenv(name)) {
      variables.push_back(fmt::format("{}={}", name, value));
    }
  }
  return variables;
}

std::vector<std::string> Cluster::sbatch(const AllocationShape& shape,
                                         const SlurmPartition& partition) const {
  // The owner's options come first, so that ours override them.
  std::vector<std::string> command{"sbatch"};
  command.insert(command.end(), settings_.options.begin(), settings_.options.end());
  command.insert(
      command.end(),
      {"--parsable", "--no-requeue", "--nodes=1", "--ntasks=1", "--chdir=/", "--output=/dev/null",
       "--job-name=" + job_name_, "--partition=" + partition.name,
       fmt::format("--cpus-per-task={}", shape.cores),
       fmt::format("--time={}", std::chrono::ceil<std::chrono::minutes>(shape.time).count()),
       fmt::format("--comment={} {}", shape.cores, shape.memory.count), kHoldingScript});
  if (partition.memory.count > 0) {
    // A job that fits the largest machine without the margin goes without it.
    const Bytes ample{shape.memory.count + kAllocationMemoryMargin.count};
    const Bytes asked = std::max(shape.memory, std::min(ample, partition.largest_memory));
    command.push_back(fmt::format("--mem={}M", asked.count >> 20));
  }
  if (!settings_.reservation.empty()) {
    command.push_back("--reservation=" + settings_.reservation);
  }
  return command;
}

std::string Cluster::ask(const std::vector<std::string>& command, Duration patience) const {
  const Descriptor answer = memory_file();
  const Descriptor complaints = memory_file();
  ChildProcess process(command, {-1, answer.get(), complaints.get()}, environment());
  if (process.end_by(this_instant() + patience, alarm_)) {
    return read_memory_file(answer);
  }
  // scontrol complains on standard output.
  const std::string words = last_words(read_memory_file(answer) + read_memory_file(complaints));
  throw std::runtime_error(
      fmt::format("Slurm's {} failed: {}", command.front(), words.empty() ? "no answer" : words));
}

std::string last_words(const std::string& complaints) {
  const std::size_t dropped = complaints.size() - std::min(complaints.size(), kLongestComplaint);
  return boost::replace_all_copy(boost::trim_copy(complaints.substr(dropped)), "\n", "; ");
}

}  // namespace gridmarket::nodes
