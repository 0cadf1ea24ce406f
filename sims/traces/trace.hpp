// A job log, read from SWF, GWF or CSV.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sims/scenario/scenario.hpp"

namespace gridmarket::sims {

struct Trace {
  struct Requested {
    Requirement requirement;
    /// "FILE:LINE" of its first use.
    std::string place;
  };

  std::string file;
  /// The users' names, in order of their first job.
  std::vector<std::string> users;
  /// Never empty, and in order of submission. A task's user is an index into `users`.
  std::vector<ScenarioTask> tasks;
  TaskValues values;
  JobPlans plans;
  /// How many jobs were skipped for having no run time or no cores.
  std::size_t skipped = 0;
  double core_seconds = 0;

  /// The machine's cores according to the log's header, or 0.
  int max_procs = 0;
  /// The most cores in use at once. Counted only without `max_procs`.
  std::int64_t peak_cores = 0;
  int widest_job = 0;

  std::vector<Requested> requirements;
  std::vector<std::string> notices;
};

/// Throws InputError with the file and line.
Trace read_trace(const std::filesystem::path& file);

/// Whether the file is a log and not a scenario: by its name, or else by its first line.
bool is_trace(const std::filesystem::path& file);

}  // namespace gridmarket::sims
