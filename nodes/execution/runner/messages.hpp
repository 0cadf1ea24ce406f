// What an executor and a sandbox's runner tell each other. They are one build on one machine, so
// values pass as they lie in memory.
#pragma once

#include <sched.h>

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "nodes/execution/input_source.hpp"
#include "nodes/execution/limits.hpp"

namespace gridmarket::nodes {

/// The runner's descriptors: its channel, its own program, and the file that joins its cgroup.
inline constexpr int kRunnerChannel = 0;
inline constexpr int kRunnerProgram = 3;
inline constexpr int kRunnerCgroup = 4;

/// The name, beside the working folders, under which the next job's inputs arrive.
inline constexpr const char* kStagedFolder = ".staged";

/// The body of ChannelMessage::start. The working folder's name, each link's name and target, the
/// arguments and the environment follow, each word ended by a zero.
struct RunRequest {
  Limits limits;
  cpu_set_t processors;
  std::uint32_t arguments;
  bool staged;
  InputSource input;
  bool low_priority;
  std::uint32_t links;
};

/// The body of ChannelMessage::ended.
struct RunReport {
  Duration ran;
  /// From wait(2).
  int status;
  /// The errno of a command that could not start.
  int start_error;
  Limit limit;
  /// Its files are past the disk limit, whatever ended it.
  bool overfull;
  Bytes input_read;
  ResourceUse used;
};

template <class Value>
std::string raw_bytes(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Value>
Value from_raw_bytes(std::string_view bytes) {
  if (bytes.size() < sizeof(Value)) {
    throw std::runtime_error("a report was cut short");
  }
  Value value;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is checked
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

}  // namespace gridmarket::nodes
