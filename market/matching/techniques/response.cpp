// `regression`: the score is the response, in seconds, that a resource's history predicts.
#include <algorithm>

#include "market/matching/techniques/measures.hpp"

namespace gridmarket {

Grades grade_by_regression(const Grading& grading) {
  const Duration length = grading.request.length;
  const std::vector<double> speeds = gigahertz_of(grading.table);
  const std::vector<double> loads = numbers_of(grading.table, "cpu_load");
  std::vector<double> responses(speeds.size());
  std::vector<double> rates(speeds.size());
  for (std::size_t resource = 0; resource < speeds.size(); ++resource) {
    const auto predicted = resource < grading.histories.size()
                               ? grading.histories[resource].predict(length)
                               : std::nullopt;
    // Without a history, a task is taken to share a core with the present load.
    const double guessed = to_seconds(length) * (1 + loads[resource]) / speeds[resource];
    responses[resource] = predicted ? to_seconds(*predicted) : guessed;
    rates[resource] = 1 / std::max(to_seconds(1us), responses[resource]);
  }
  return {degrees_by_merit(grading, rates), std::move(responses)};
}

}  // namespace gridmarket
