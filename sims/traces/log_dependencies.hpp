// Turns a log's `id` and `after` columns into the plans of its jobs.
#pragma once

#include "formats/text/text_file.hpp"
#include "sims/scenario/scenario.hpp"

namespace gridmarket::sims {

struct LoggedDependencies {
  std::size_t line = 0;
  std::string id;
  /// IDs, apart by spaces.
  std::string after;
};

/// `rows` has an entry for each of the `tasks`, which are in order of submission. Throws InputError
/// with the file and line.
JobPlans plans_of(const std::vector<LoggedDependencies>& rows,
                  const std::vector<ScenarioTask>& tasks, const formats::TextFile& file);

}  // namespace gridmarket::sims
