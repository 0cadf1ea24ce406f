#include "nodes/execution/slurm/slurm_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <set>
#include <sstream>

#include "market/input_error.hpp"

namespace gridmarket::nodes {
namespace {

using SlurmRow = std::vector<std::string>;

SlurmRow slurm_fields(const std::string& line, const char* separators) {
  SlurmRow fields;
  boost::split(fields, line, boost::is_any_of(separators));
  return fields;
}

/// The lines that have the five fields of our formats.
std::vector<SlurmRow> slurm_rows(const std::string& text) {
  std::vector<SlurmRow> rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (SlurmRow row = slurm_fields(line, "|"); row.size() >= 5) {
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

/// [[days-]hours:]minutes:seconds, or a word for no limit. A job past its limit has INVALID left.
Duration slurm_duration(const std::string& text) {
  if (text.find(':') == std::string::npos) {
    return text == "INVALID" ? 0s : kForever;
  }
  constexpr std::array<Duration, 4> kUnits{1s, 1min, 1h, 24h};
  const SlurmRow parts = slurm_fields(text, "-:");
  Duration total{};
  for (std::size_t place = 0; place < parts.size(); ++place) {
    total += kUnits.at(place) * std::stoll(parts[parts.size() - 1 - place]);
  }
  return total;
}

void add_machine(SlurmPartition& partition, const SlurmRow& row) {
  // Allocated, idle, other and total. The others are down or drained.
  const SlurmRow cores = slurm_fields(row[3], "/");
  const int busy = std::stoi(cores.at(0));
  const int in_service = busy + std::stoi(cores.at(1));
  partition.longest = slurm_duration(row[2]);
  partition.cores += in_service;
  partition.busy_cores += busy;
  partition.widest = std::max(partition.widest, in_service);
  // RealMemory is 1 unless it is set.
  if (const std::int64_t mebibytes = std::stoll(row[4]); mebibytes > 1 && in_service > 0) {
    partition.memory.count += mebibytes << 20;
    partition.largest_memory = std::max(partition.largest_memory, Bytes{mebibytes << 20});
  }
}

}  // namespace

SlurmPartition read_partition(const std::string& sinfo, const std::string& name) {
  SlurmPartition partition;
  std::set<std::string> known;
  for (const SlurmRow& row : slurm_rows(sinfo)) {
    const bool is_default = row[0].ends_with('*');
    const std::string listed = row[0].substr(0, row[0].size() - (is_default ? 1 : 0));
    known.insert(listed);
    if (name.empty() ? is_default : listed == name) {
      if (row[1] != "up") {
        throw std::runtime_error(fmt::format("Slurm's partition '{}' is {}", listed, row[1]));
      }
      partition.name = listed;
      add_machine(partition, row);
    }
  }
  if (partition.name.empty()) {
    const std::vector<std::string_view> names(known.begin(), known.end());
    throw unknown("Slurm partition", name.empty() ? "(default)" : name, names);
  }
  if (partition.cores == 0) {
    throw std::runtime_error(
        fmt::format("Slurm's partition '{}' has no machine in service", partition.name));
  }
  return partition;
}

bool QueueEntry::will_start() const {
  // Of squeue(1)'s reasons, those that no end of another job removes.
  constexpr std::array kLasting{"Partition",      "Invalid", "BadConstraints", "JobHeld",
                                "JobHold",        "held",    "PerJob",         "PerNode",
                                "MaxMemPerLimit", "QOSMin",  "NotAllowed",     "NeverSatisfied"};
  const auto given = [&](const char* word) { return reason.find(word) != std::string::npos; };
  return state == "CONFIGURING" || (state == "PENDING" && std::ranges::none_of(kLasting, given));
}

std::string QueueEntry::standing() const {
  return reason == "None" ? state : fmt::format("{} ({})", state, reason);
}

std::vector<QueueEntry> read_queue(const std::string& squeue) {
  std::vector<QueueEntry> entries;
  for (const SlurmRow& row : slurm_rows(squeue)) {
    entries.push_back(
        {AllocationId{std::stoull(row[0])}, row[1], slurm_duration(row[2]), row[3], row[4]});
  }
  return entries;
}

SlurmReservation read_reservation(const std::string& scontrol, Time now) {
  const auto field = [&](const std::string& name) {
    const std::size_t at = scontrol.find(" " + name + "=");
    if (at == std::string::npos) {
      throw std::runtime_error("Slurm's reservation has no " + name);
    }
    const std::size_t value = at + name.size() + 2;
    return scontrol.substr(value, scontrol.find_first_of(" \n", value) - value);
  };
  if (field("State") != "ACTIVE") {
    throw std::runtime_error("Slurm's reservation is not active");
  }
  const Time end{std::chrono::seconds(std::stoll(field("EndTime")))};
  return {field("Nodes"), std::stoi(field("TRES=cpu")), end - now};
}

}  // namespace gridmarket::nodes
