#include "sims/traces/trace_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "market/matching/language/words.hpp"
#include "sims/scenario/limits.hpp"

namespace gridmarket::sims {
namespace {

/// Warns of users with nearly the same name, since a typing slip would make a second user.
void note_lookalike_users(Trace& trace) {
  std::map<std::string, std::string_view> spellings;
  for (const std::string& name : trace.users) {
    const auto [first, is_new] =
        spellings.emplace(folded(name.substr(0, name.find_last_not_of('.') + 1)), name);
    if (!is_new) {
      trace.notices.push_back(
          fmt::format("{}: '{}' and '{}' count as two users", trace.file, first->second, name));
      return;
    }
  }
}

/// Puts a column that is empty, or that has a value for each task, in the tasks' order of
/// submission.
template <class Value>
void sort_beside(std::vector<Value>& column, const std::vector<ScenarioTask>& tasks) {
  std::vector<std::size_t> order(column.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return tasks[row].submit; });
  std::vector<Value> sorted(order.size());
  std::ranges::transform(order, sorted.begin(),
                         [&](std::size_t row) { return std::move(column[row]); });
  column = std::move(sorted);
}

}  // namespace

std::shared_ptr<const TaskSpec> TraceBuilder::spec(std::size_t line, std::string_view requirement,
                                                   Bytes input, Bytes output) {
  if (requirement.empty() && input.count == 0 && output.count == 0) {
    return nullptr;
  }
  std::shared_ptr<const TaskSpec>& shared = specs_[{std::string(requirement), input, output}];
  if (!shared) {
    shared = std::make_shared<const TaskSpec>(TaskSpec{
        .requirement = requirement_of(line, requirement), .input = input, .output = output});
  }
  return shared;
}

void TraceBuilder::add(std::string_view user, ScenarioTask task, Duration wait) {
  if (trace_.tasks.size() == kMostTasks) {
    throw InputError(fmt::format("a log has at most {} jobs", kMostTasks));
  }
  task.user = place_of_user(user);
  trace_.core_seconds += task.cores * to_seconds(task.length);
  trace_.widest_job = std::max(trace_.widest_job, task.cores);
  starts_.push_back(task.submit + wait);
  trace_.tasks.push_back(std::move(task));
}

void TraceBuilder::set_value(Money value) {
  trace_.values.resize(trace_.tasks.size());
  trace_.values.back() = TaskValue{value};
}

Trace TraceBuilder::finish() {
  if (trace_.tasks.empty()) {
    throw InputError(trace_.skipped == 0 ? "the log has no jobs"
                                         : "no job in the log has both a run time and cores")
        .at(trace_.file);
  }
  if (trace_.skipped > 0) {
    trace_.notices.push_back(fmt::format("{}: skipped {} job{} without a run time or cores",
                                         trace_.file, trace_.skipped,
                                         trace_.skipped == 1 ? "" : "s"));
  }
  note_lookalike_users(trace_);
  if (trace_.max_procs == 0) {
    trace_.peak_cores = peak_cores();
  }
  if (!trace_.values.empty()) {
    trace_.values.resize(trace_.tasks.size());
  }
  if (!std::ranges::is_sorted(trace_.tasks, {}, &ScenarioTask::submit)) {
    sort_by_submission();
  }
  trace_.plans = plans_of(dependencies_, trace_.tasks, file_);
  return std::move(trace_);
}

void TraceBuilder::sort_by_submission() {
  sort_beside(trace_.values, trace_.tasks);
  sort_beside(dependencies_, trace_.tasks);
  std::ranges::stable_sort(trace_.tasks, {}, &ScenarioTask::submit);
}

std::uint32_t TraceBuilder::place_of_user(std::string_view name) {
  if (const auto known = users_.find(name); known != users_.end()) {
    return known->second;
  }
  check_name(name);
  if (users_.size() == kMostUsers) {
    throw InputError(fmt::format("a log has at most {} users", kMostUsers));
  }
  trace_.users.emplace_back(name);
  return users_.emplace(name, static_cast<std::uint32_t>(users_.size())).first->second;
}

Requirement TraceBuilder::requirement_of(std::size_t line, std::string_view text) {
  auto known = requirements_.find(text);
  if (known == requirements_.end()) {
    known = requirements_.emplace(text, Requirement::parse(text)).first;
    trace_.requirements.push_back({known->second, file_.place_of(line)});
  }
  return known->second;
}

std::int64_t TraceBuilder::peak_cores() const {
  std::vector<std::pair<Time, int>> steps;
  steps.reserve(2 * starts_.size());
  for (std::size_t i = 0; i < starts_.size(); ++i) {
    const ScenarioTask& task = trace_.tasks[i];
    steps.emplace_back(starts_[i], task.cores);
    steps.emplace_back(starts_[i] + task.length, -task.cores);
  }
  std::ranges::sort(steps);
  std::int64_t in_use = 0;
  std::int64_t peak = 0;
  for (const auto& [time, cores] : steps) {
    in_use += cores;
    peak = std::max(peak, in_use);
  }
  return peak;
}

}  // namespace gridmarket::sims
