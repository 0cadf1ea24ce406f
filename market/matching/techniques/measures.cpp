#include "market/matching/techniques/measures.hpp"

#include <algorithm>

namespace gridmarket {

std::vector<double> fulfilment(const AttributeTable& table, const Preference& preference) {
  if (preference.aim == Preference::Aim::kMeet) {
    const ResourceMask met = table.meeting(preference.condition);
    return {met.begin(), met.end()};
  }
  const AttributeColumn& column = table.column(preference.condition.comparison.attribute);
  const bool highest = preference.aim == Preference::Aim::kHighest;
  const Extent mirrored{-column.extent.high, -column.extent.low};
  std::vector<double> measures(table.size());
  for (const auto& [value, resource] : column.cells) {
    if (!value.is_text()) {
      measures[resource] =
          highest ? column.extent.position(value.high) : mirrored.position(-value.low);
    }
  }
  return measures;
}

bool names_an_amount(const Preference& preference) {
  const Comparison& comparison = preference.condition.comparison;
  return !comparison.wanted.is_text() && comparison.relation != Relation::kUnequal;
}

Extent extent_for(const AttributeTable& table, const Comparison& comparison) {
  Extent extent = table.column(comparison.attribute).extent;
  extent.include(comparison.wanted);
  return extent;
}

std::vector<double> mean_measure(const AttributeTable& table,
                                 std::span<const Preference> preferences,
                                 PreferenceMeasure measure) {
  double total = 0;
  for (const Preference& preference : preferences) {
    total += preference.weight;
  }
  std::vector<double> means(table.size(), preferences.empty() ? 1 : 0);
  for (const Preference& preference : preferences) {
    const double share = preference.weight / total;
    std::ranges::transform(means, measure(table, preference), means.begin(),
                           [share](double sum, double next) { return sum + share * next; });
  }
  return means;
}

std::vector<Preference> ideal_of(const MatchRequest& request) {
  std::vector<Preference> ideal = request.preferences;
  if (!ideal.empty()) {
    return ideal;
  }
  for (const Condition& clause : request.requirement.clauses()) {
    Preference exactly{.condition = clause};
    if (names_an_amount(exactly)) {
      exactly.condition.comparison.relation = Relation::kEqual;
      ideal.push_back(std::move(exactly));
    }
  }
  return ideal;
}

std::vector<double> degrees_by_merit(const Grading& grading, std::span<const double> merits) {
  double best = 0;
  for (std::size_t resource = 0; resource < merits.size(); ++resource) {
    best = std::max(best, merits[resource] * grading.eligible[resource]);
  }
  std::vector<double> degrees = grade_exactly(grading).degrees;
  if (best > 0) {
    std::ranges::transform(degrees, merits, degrees.begin(),
                           [best](double degree, double merit) { return degree * merit / best; });
  }
  return degrees;
}

std::vector<double> gigahertz_of(const AttributeTable& table) {
  std::vector<double> gigahertz(table.size(), 1);
  table.copy_numbers("speed", 1, gigahertz);
  table.copy_numbers("clock", 1e9, gigahertz);
  return gigahertz;
}

std::vector<double> numbers_of(const AttributeTable& table, std::string_view name) {
  std::vector<double> numbers(table.size());
  table.copy_numbers(name, 1, numbers);
  return numbers;
}

}  // namespace gridmarket
