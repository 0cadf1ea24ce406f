// What a job may use.
#pragma once

#include "market/values/bytes.hpp"
#include "market/values/time.hpp"

namespace gridmarket::nodes {

struct Limits {
  int cores = 1;
  /// Processes and threads at once.
  int processes = 1024;
  Bytes memory{std::int64_t{1} << 30};
  Duration time = 24h;
  /// The working folder, /tmp and /dev/shm together, inputs included.
  Bytes disk{std::int64_t{16} << 30};
  /// Standard output and standard error together.
  Bytes output{std::int64_t{256} << 20};
  /// The time between SIGTERM and SIGKILL for a job that is stopped.
  Duration grace = 2s;

  bool operator==(const Limits&) const = default;
  GRIDMARKET_FIELDS(cores, processes, memory, time, disk, output, grace)
};

/// What a job's processes used.
struct ResourceUse {
  /// In user and system mode, of all of them together.
  Duration cpu{};
  /// The most resident memory that any one of them had.
  Bytes max_rss;

  GRIDMARKET_RECORD(tag(1, cpu), tag(2, max_rss))
};

/// `input` is the point at which a streamed standard input broke off.
enum class Limit : std::uint8_t { none, time, memory, processes, disk, output, input };

}  // namespace gridmarket::nodes
