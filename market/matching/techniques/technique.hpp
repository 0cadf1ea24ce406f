// The values of the `matching` slot: each grades every resource for one request.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "market/matching/attribute_table.hpp"
#include "market/matching/regression.hpp"
#include "market/matching/request.hpp"
#include "market/rules.hpp"

namespace gridmarket {

struct Grading {
  const AttributeTable& table;
  const MatchRequest& request;
  /// The resources that meet the requirement. Others' grades are ignored.
  const ResourceMask& eligible;
  const WeightedRules& weighted;
  /// By resource; those past its end have no history.
  std::span<const ResponseHistory> histories;
};

/// By resource.
struct Grades {
  /// From 0 to 1. It alone decides the order.
  std::vector<double> degrees;
  /// The technique's own figure; empty if that is the degree.
  std::vector<double> scores;
};

using Technique = Grades (*)(const Grading&);

Grades grade_exactly(const Grading& grading);
Grades grade_by_closeness(const Grading& grading);
Grades grade_by_correlation(const Grading& grading);
Grades grade_by_regression(const Grading& grading);
Grades grade_by_spare_power(const Grading& grading);

/// Throws InputError.
Technique find_technique(std::string_view name);

}  // namespace gridmarket
