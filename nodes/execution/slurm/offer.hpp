// What a partition lets a node sell, and what a job needs of it.
#pragma once

#include "nodes/execution/slurm/cluster.hpp"

namespace gridmarket::nodes {

/// `idle_cores` are in our own allocations, and wait for a job.
Capacity capacity_of(const SlurmPartition& partition, int idle_cores);

/// An allocation for this job, with the time for others like it to follow.
AllocationShape shape_for(const Limits& limits, const SlurmPartition& partition);

bool fits_in(const Limits& limits, const AllocationShape& shape);

}  // namespace gridmarket::nodes
