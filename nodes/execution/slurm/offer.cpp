#include "nodes/execution/slurm/offer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gridmarket::nodes {
namespace {

/// A reservation must have this long to go before bookings can rest on it.
constexpr Duration kPromiseHorizon = 7 * 24h;

/// The time limits that sites commonly set.
constexpr std::array<Duration, 13> kRoundTimeLimits{
    168h, 72h, 48h, 24h, 12h, 8h, 4h, 2h, 1h, 30min, 15min, 5min, kShortestAllocation};

/// What a machine has for jobs when each of its cores runs one.
std::int64_t memory_for_jobs(const SlurmMachine& machine) {
  if (machine.memory.count == 0) {
    return Limits{}.memory.count * machine.cores;
  }
  return std::max(machine.memory.count - kAllocationMemoryMargin.count * machine.cores,
                  machine.memory.count / 2);
}

}  // namespace

Capacity capacity_of(const SlurmPartition& partition, int idle_cores) {
  if (partition.cores == 0) {
    return {};
  }
  Capacity capacity{.cores = partition.cores,
                    .backs_promises = partition.reserved_for >= kPromiseHorizon,
                    .architecture = partition.machines.front().architecture};
  double cores = 0;
  double memory = 0;
  double busy_cores = -idle_cores;
  double busy_memory = 0;
  double largest_memory = 0;
  for (const SlurmMachine& machine : partition.machines) {
    cores += machine.cores;
    memory += static_cast<double>(memory_for_jobs(machine));
    busy_cores += machine.busy_cores;
    busy_memory += static_cast<double>(machine.busy_memory.count);
    largest_memory = std::max(largest_memory, static_cast<double>(memory_for_jobs(machine)));
    capacity.widest_job = std::max(capacity.widest_job, machine.cores);
    if (machine.architecture != capacity.architecture) {
      capacity.architecture.clear();
    }
  }
  capacity.memory = {std::llround(memory / cores * partition.cores)};
  // A job pays for its memory in cores, and must be able to pay for the largest machine's.
  const auto cores_for_memory = static_cast<int>(std::ceil(largest_memory / memory * cores - 1e-9));
  capacity.widest_job = std::min(std::max(capacity.widest_job, cores_for_memory), partition.cores);
  capacity.load = std::clamp(busy_cores / cores, 0.0, 1.0);
  capacity.memory_load = std::min(busy_memory / memory, 1.0);
  if (partition.longest != kForever) {
    capacity.longest_job =
        partition.longest - sharing_time(partition.longest) - kAllocationTimeMargin;
  }
  return capacity;
}

Limits fit_to(const SlurmPartition& partition, Limits paid_for, int cores_asked,
              Bytes memory_asked) {
  Limits limits = paid_for;
  if (memory_asked.count > 0) {
    limits.memory = memory_asked;
    while (limits.cores > cores_asked && !has_machine_for(partition, limits.cores, memory_asked)) {
      --limits.cores;
    }
    return limits;
  }
  for (const SlurmMachine& machine : partition.machines) {
    if (machine.cores >= limits.cores && machine.memory.count > 0) {
      limits.memory =
          std::min(limits.memory, Bytes{memory_for_jobs(machine) / machine.cores * limits.cores});
    }
  }
  return limits;
}

bool has_machine_for(const SlurmPartition& partition, int cores, Bytes memory) {
  return std::ranges::any_of(partition.machines, [&](const SlurmMachine& machine) {
    return cores <= machine.cores && (memory <= machine.memory || machine.memory.count == 0);
  });
}

Need need_of(const Job& job) {
  return {job.limits.cores, job.limits.memory,
          job.limits.time + job.time_to_save() + kAllocationTimeMargin, job.open_ended, job.gpus};
}

Duration sharing_time(Duration time_limit) {
  return std::min<Duration>(10min, time_limit / 4);
}

std::optional<Duration> time_to_ask(const Need& need, const SlurmPartition& partition,
                                    Duration too_long) {
  const auto allowed = [&](Duration time) {
    return std::min<Duration>(std::chrono::ceil<std::chrono::minutes>(time), partition.longest);
  };
  if (const Duration ample = allowed(need.time + sharing_time(partition.longest));
      ample < too_long) {
    return ample;
  }
  // The second margin is for the time that the node takes to see that the allocation runs.
  const Duration enough = allowed(need.time + kAllocationTimeMargin);
  const Duration least = need.open_ended ? std::min(enough, kShortestAllocation) : enough;
  const auto* round =
      std::ranges::find_if(kRoundTimeLimits, [&](Duration time) { return time < too_long; });
  const Duration time = round == kRoundTimeLimits.end() ? least : std::max(*round, least);
  return time < too_long ? std::optional(time) : std::nullopt;
}

}  // namespace gridmarket::nodes
