// `weighted`: the score is a resource's spare processor and memory, by weighted_score.
#include <algorithm>

#include "market/matching/techniques/measures.hpp"
#include "market/matching/weighted.hpp"

namespace gridmarket {

Grades grade_by_spare_power(const Grading& grading) {
  const AttributeTable& table = grading.table;
  const std::vector<double> gigahertz = gigahertz_of(table);
  const std::vector<double> loads = numbers_of(table, "cpu_load");
  const std::vector<double> memory = numbers_of(table, "memory");
  const std::vector<double> uses = numbers_of(table, "memory_use");
  std::vector<double> scores(table.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const Bytes size{static_cast<std::int64_t>(std::min(memory[i], kLargestSize))};
    scores[i] = weighted_score({gigahertz[i], loads[i], size, uses[i]}, grading.weighted);
  }
  return {degrees_by_merit(grading, scores), std::move(scores)};
}

}  // namespace gridmarket
