// `correlation`: the score is Pearson's r between the request and the resource, with each
// attribute scaled from 0 to 1 over the table, and the degree is (1 + r) ÷ 2.
#include <algorithm>
#include <cmath>

#include "market/matching/techniques/measures.hpp"

namespace gridmarket {
namespace {

/// A smaller variance is rounding: the profile is flat, and r is undefined.
constexpr double kLeastVariance = 1e-12;

double wanted_level(const AttributeTable& table, const Preference& preference) {
  const Comparison& comparison = preference.condition.comparison;
  if (names_an_amount(preference)) {
    return extent_for(table, comparison).position(comparison.wanted.middle());
  }
  return preference.aim == Preference::Aim::kLowest ? 0 : 1;
}

std::vector<double> offered_levels(const AttributeTable& table, const Preference& preference) {
  if (!names_an_amount(preference)) {
    std::vector<double> levels = fulfilment(table, preference);
    if (preference.aim == Preference::Aim::kLowest) {
      std::ranges::transform(levels, levels.begin(), [](double level) { return 1 - level; });
    }
    return levels;
  }
  const Comparison& comparison = preference.condition.comparison;
  const Extent extent = extent_for(table, comparison);
  const double wanted = comparison.wanted.middle();
  std::vector<double> levels(table.size());
  for (const auto& [value, resource] : table.column(comparison.attribute).cells) {
    if (value.dimension == comparison.wanted.dimension) {
      levels[resource] = extent.position(std::clamp(wanted, value.low, value.high));
    }
  }
  return levels;
}

/// Weighted means over a request's preferences, of levels x asked and y offered.
struct LevelMoments {
  double y = 0;
  double yy = 0;
  double xy = 0;
};

}  // namespace

Grades grade_by_correlation(const Grading& grading) {
  const AttributeTable& table = grading.table;
  const std::vector<Preference> ideal = ideal_of(grading.request);
  double total = 0;
  for (const Preference& preference : ideal) {
    total += preference.weight;
  }

  double mean = 0;
  double mean_square = 0;
  std::vector<LevelMoments> moments(table.size());
  for (const Preference& preference : ideal) {
    const double share = preference.weight / total;
    const double x = wanted_level(table, preference);
    mean += share * x;
    mean_square += share * x * x;
    auto sums = moments.begin();
    for (const double y : offered_levels(table, preference)) {
      sums->y += share * y;
      sums->yy += share * y * y;
      sums->xy += share * x * y;
      ++sums;
    }
  }
  const double variance = mean_square - mean * mean;
  if (variance < kLeastVariance) {
    return grade_by_closeness(grading);
  }

  Grades grades{std::vector<double>(moments.size()), std::vector<double>(moments.size())};
  for (std::size_t resource = 0; resource < moments.size(); ++resource) {
    const auto [y, yy, xy] = moments[resource];
    const double spread = yy - y * y;
    const double r = spread < kLeastVariance ? 0 : (xy - mean * y) / std::sqrt(variance * spread);
    grades.scores[resource] = r;
    grades.degrees[resource] = (1 + r) / 2;
  }
  return grades;
}

}  // namespace gridmarket
