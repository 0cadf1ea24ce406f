// `weighted`: the score is a resource's spare processor and memory, by weighted_score.
#include <algorithm>

#include "market/matching/techniques/measures.hpp"
#include "market/matching/weighted.hpp"

namespace gridmarket {

Grades grade_by_spare_power(const Grading& grading) {
  const Catalogue& catalogue = grading.catalogue;
  const std::vector<double> gigahertz = gigahertz_of(catalogue);
  const std::vector<double> loads = numbers_of(catalogue, "cpu_load");
  const std::vector<double> memory = numbers_of(catalogue, "memory");
  const std::vector<double> uses = numbers_of(catalogue, "memory_use");
  std::vector<double> scores(catalogue.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const Bytes size{static_cast<std::int64_t>(std::min(memory[i], kLargestSize))};
    scores[i] = weighted_score({gigahertz[i], loads[i], size, uses[i]}, grading.weighted);
  }
  return {degrees_by_merit(grading, scores), std::move(scores)};
}

}  // namespace gridmarket
