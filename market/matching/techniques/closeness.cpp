// `assignment`: the degree is weighted closeness, so a near miss counts for something.
#include <algorithm>

#include "market/matching/techniques/measures.hpp"

namespace gridmarket {
namespace {

/// How far `offered` lies from the nearest value that would meet `comparison`.
double shortfall(const Comparison& comparison, const AttributeValue& offered) {
  const double too_low = comparison.wanted.high - offered.high;
  const double too_high = offered.low - comparison.wanted.low;
  if (comparison.relation != Relation::kEqual) {
    return comparison.relation == Relation::kLess || comparison.relation == Relation::kAtMost
               ? too_high
               : too_low;
  }
  return offered.is_range() ? std::max(too_low, too_high) : -std::min(too_low, too_high);
}

std::vector<double> closeness(const AttributeTable& table, const Preference& preference) {
  const Comparison& comparison = preference.condition.comparison;
  const double width = extent_for(table, comparison).width();
  if (!names_an_amount(preference) || width == 0) {
    return fulfilment(table, preference);
  }
  std::vector<double> measures(table.size());
  for (const auto& [value, resource] : table.column(comparison.attribute).cells) {
    if (value.dimension == comparison.wanted.dimension) {
      measures[resource] = 1 - std::max(0.0, shortfall(comparison, value)) / width;
    }
  }
  return measures;
}

}  // namespace

Grades grade_by_closeness(const Grading& grading) {
  return {mean_measure(grading.table, ideal_of(grading.request), closeness)};
}

}  // namespace gridmarket
