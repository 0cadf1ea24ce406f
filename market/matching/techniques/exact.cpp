// `exact`: the degree is the weighted share of preferences that a resource meets.
#include "market/matching/techniques/measures.hpp"

namespace gridmarket {

Grades grade_exactly(const Grading& grading) {
  return {mean_measure(grading.table, grading.request.preferences, fulfilment)};
}

}  // namespace gridmarket
