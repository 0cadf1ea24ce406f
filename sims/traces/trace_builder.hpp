// Gathers a log's jobs into a Trace, whatever its format.
#pragma once

#include <map>
#include <tuple>

#include "formats/text/text_file.hpp"
#include "sims/traces/log_dependencies.hpp"
#include "sims/traces/trace.hpp"

namespace gridmarket::sims {

/// Stands for the user of a job that names none.
inline constexpr std::string_view kUnknownUser = "unknown";

class TraceBuilder {
 public:
  explicit TraceBuilder(const formats::TextFile& file) : file_(file), trace_{.file = file.name()} {}

  Trace& trace() { return trace_; }

  /// Returns null if every field is empty. Jobs with equal fields share one TaskSpec.
  std::shared_ptr<const TaskSpec> spec(std::size_t line, std::string_view requirement,
                                       Bytes input = {}, Bytes output = {});

  /// `wait` is how long the job queued on the logged machine. Throws InputError without a place.
  void add(std::string_view user, ScenarioTask task, Duration wait = {});
  /// Gives a value to the job that was added last.
  void set_value(Money value);
  /// Call it after adding each job, or for none.
  void set_dependencies(std::size_t line, std::string_view id, std::string_view after) {
    dependencies_.push_back({line, std::string(id), std::string(after)});
  }

  /// Throws InputError for a log without a job.
  Trace finish();

 private:
  std::uint32_t place_of_user(std::string_view name);
  Requirement requirement_of(std::size_t line, std::string_view text);
  std::int64_t peak_cores() const;
  void sort_by_submission();

  const formats::TextFile& file_;
  Trace trace_;
  std::vector<Time> starts_;
  std::vector<LoggedDependencies> dependencies_;
  std::map<std::string, std::uint32_t, std::less<>> users_;
  std::map<std::string, Requirement, std::less<>> requirements_;
  std::map<std::tuple<std::string, Bytes, Bytes>, std::shared_ptr<const TaskSpec>> specs_;
};

/// Each reads the rest of the file.
Trace read_swf(formats::TextFile& file);
Trace read_csv_log(formats::TextFile& file);

}  // namespace gridmarket::sims
