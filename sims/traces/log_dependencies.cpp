#include "sims/traces/log_dependencies.hpp"

#include <fmt/format.h>

#include <ranges>
#include <set>
#include <unordered_map>

#include "market/input_error.hpp"

namespace gridmarket::sims {

JobPlans plans_of(const std::vector<LoggedDependencies>& rows,
                  const std::vector<ScenarioTask>& tasks, const formats::TextFile& file) {
  std::unordered_map<std::string_view, std::uint32_t> places;
  for (std::uint32_t place = 0; const LoggedDependencies& row : rows) {
    if (const auto [other, is_new] = places.emplace(row.id, place++); !is_new && !row.id.empty()) {
      throw InputError(fmt::format("id: '{}' is on line {} too", row.id, rows[other->second].line))
          .at(file.place_of(row.line));
    }
  }
  const auto parent_of = [&](std::uint32_t child, std::string_view id) {
    const auto parent = places.find(id);
    const char* fault = parent == places.end()    ? "is no job's id"
                        : parent->second >= child ? "does not come first; a parent is submitted "
                                                    "earlier, or at once and on an earlier line"
                        : tasks[parent->second].user != tasks[child].user
                            ? "is another user's job, and a user can wait only for its own"
                            : nullptr;
    if (fault != nullptr) {
      throw InputError(fmt::format("after: '{}' {}", id, fault))
          .at(file.place_of(rows[child].line));
    }
    return JobId{parent->second + 1};
  };
  JobPlans plans;
  const auto blank = std::make_shared<const JobPlan>();
  for (std::uint32_t place = 0; place < rows.size(); ++place) {
    std::set<JobId> parents;
    for (const auto id : std::views::split(rows[place].after, ' ')) {
      if (!id.empty()) {
        const JobId parent = parent_of(place, {id.begin(), id.end()});
        parents.insert(parent);
        plans.try_emplace(parent, blank);
      }
    }
    if (!parents.empty()) {
      plans[JobId{place + 1}] =
          std::make_shared<const JobPlan>(JobPlan{.after = {parents.begin(), parents.end()}});
    }
  }
  return plans;
}

}  // namespace gridmarket::sims
