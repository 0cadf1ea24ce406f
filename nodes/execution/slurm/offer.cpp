#include "nodes/execution/slurm/offer.hpp"

#include <algorithm>

namespace gridmarket::nodes {
namespace {

/// A reservation must have this long to go before bookings can rest on it.
constexpr Duration kPromiseHorizon = 7 * 24h;

/// How long an allocation goes on taking jobs with the time limit of its first.
Duration sharing_time(const SlurmPartition& partition) {
  return std::min<Duration>(10min, partition.longest / 4);
}

}  // namespace

Capacity capacity_of(const SlurmPartition& partition, int idle_cores) {
  if (partition.cores == 0) {
    return {};
  }
  const std::int64_t margins = kAllocationMemoryMargin.count * partition.cores;
  const std::int64_t memory =
      partition.memory.count == 0
          ? Limits{}.memory.count * partition.cores
          : std::max(partition.memory.count - margins, partition.memory.count / 2);
  const double busy = partition.busy_cores - idle_cores;
  return {.cores = partition.cores,
          .memory = {memory},
          .widest_job = partition.widest,
          .longest_job = partition.longest == kForever
                             ? kForever
                             : partition.longest - sharing_time(partition) - kAllocationTimeMargin,
          .load = std::clamp(busy / partition.cores, 0.0, 1.0),
          .backs_promises = partition.reserved_for >= kPromiseHorizon};
}

AllocationShape shape_for(const Limits& limits, const SlurmPartition& partition) {
  const Duration wanted = std::chrono::ceil<std::chrono::minutes>(
      limits.time + kAllocationTimeMargin + sharing_time(partition));
  return {limits.cores, limits.memory, std::min(wanted, partition.longest)};
}

bool fits_in(const Limits& limits, const AllocationShape& shape) {
  return limits.cores == shape.cores && limits.memory <= shape.memory &&
         limits.time + kAllocationTimeMargin <= shape.time;
}

}  // namespace gridmarket::nodes
