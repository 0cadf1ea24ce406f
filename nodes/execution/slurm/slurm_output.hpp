// Reads what Slurm's commands print, in the formats that we ask of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "market/values/bytes.hpp"
#include "market/values/time.hpp"

namespace gridmarket::nodes {

inline constexpr const char* kSinfoFormat = "--format=%P|%a|%l|%C|%m";
inline constexpr const char* kSqueueFormat = "--format=%i|%T|%L|%k|%r";

/// The machines of a partition that are in service.
struct SlurmPartition {
  std::string name;
  int cores = 0;
  int busy_cores = 0;
  int widest = 0;
  /// Both are 0 if Slurm was not told of its machines' memory.
  Bytes memory;
  Bytes largest_memory;
  Duration longest = kForever;
  /// How long its cores are kept for us, if they are.
  Duration reserved_for{};
};

/// From a line for each machine. An empty name is the default partition. Throws if there is no such
/// partition, or it is not up.
SlurmPartition read_partition(const std::string& sinfo, const std::string& name);

enum class AllocationId : std::uint64_t {};

struct QueueEntry {
  AllocationId id{};
  std::string state;
  Duration left{};
  std::string comment;
  std::string reason;

  bool is_running() const { return state == "RUNNING"; }
  /// Whether it is yet to start, for no reason that only an administrator could remove.
  bool will_start() const;
  /// Such as "PENDING (PartitionDown)".
  std::string standing() const;
};

std::vector<QueueEntry> read_queue(const std::string& squeue);

struct SlurmReservation {
  std::string machines;
  int cores = 0;
  Duration left{};
};

/// From `scontrol --oneliner`, with times in seconds since the epoch. Throws unless it is active.
SlurmReservation read_reservation(const std::string& scontrol, Time now);

}  // namespace gridmarket::nodes
