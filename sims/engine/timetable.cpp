#include "sims/engine/timetable.hpp"

namespace gridmarket::sims {

Timetable::Timetable(const Scenario& scenario)
    : scenario_(scenario), firsts_(scenario.users.size()), nexts_(scenario.tasks.size()) {
  for (auto place = static_cast<std::uint32_t>(scenario.tasks.size()); place-- > 0;) {
    if (place % scenario.array == 0) {
      nexts_[place] = std::exchange(firsts_[scenario.tasks[place].user], JobId{place + 1});
    }
  }
}

Submission Timetable::submission(JobId job) const {
  const std::size_t place = Scenario::place_of({job});
  const ScenarioTask& task = scenario_.tasks[place];
  const bool unlimited = task.budget > Money{Money::unlimited().thousandths / scenario_.array - 1};
  const auto plan = scenario_.plans.find(job);
  return {
      .job = job,
      .count = scenario_.array,
      .time = task.submit,
      .demand = {task.cores, task.estimate, task.deadline, task.bid, {}, scenario_.checkpoints},
      .budget = unlimited ? Money::unlimited() : Money{task.budget.thousandths * scenario_.array},
      .retries = scenario_.retries,
      .spec = task.spec,
      .plan = plan != scenario_.plans.end() ? plan->second : nullptr};
}

}  // namespace gridmarket::sims
