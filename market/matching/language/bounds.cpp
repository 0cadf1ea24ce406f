#include "market/matching/language/bounds.hpp"

namespace gridmarket {
namespace {

Possibility possibility_of(const Condition& condition, const ComparisonJudge& judge) {
  if (condition.kind == Condition::Kind::kComparison) {
    return judge(condition.comparison);
  }
  if (condition.kind == Condition::Kind::kAll) {
    return possibility_of_all(condition.parts, judge);
  }
  Possibility any{.met = false, .unmet = true};
  for (const Condition& part : condition.parts) {
    const Possibility next = possibility_of(part, judge);
    any = {any.met || next.met, any.unmet && next.unmet};
  }
  return condition.kind == Condition::Kind::kNot ? Possibility{any.unmet, any.met} : any;
}

}  // namespace

Possibility possibility_within(const AttributeValue& bounds, const Comparison& comparison) {
  const AttributeValue& wanted = comparison.wanted;
  if (!bounds.is_range() || bounds.dimension != wanted.dimension) {
    const bool met = comparison.met_by(bounds);
    return {met, !met};
  }
  const bool overlap =
      nearly_at_most(bounds.low, wanted.high) && nearly_at_most(wanted.low, bounds.high);
  if (comparison.relation == Relation::kEqual) {
    return {.met = overlap};
  }
  if (comparison.relation == Relation::kUnequal) {
    return {.unmet = overlap};
  }
  const auto met_at = [&](double end) {
    return comparison.met_by({.low = end, .high = end, .dimension = bounds.dimension});
  };
  return {comparison.met_by(bounds), !met_at(bounds.low) || !met_at(bounds.high)};
}

Possibility possibility_of_all(std::span<const Condition> conditions,
                               const ComparisonJudge& judge) {
  Possibility all{.met = true, .unmet = false};
  for (const Condition& condition : conditions) {
    const Possibility next = possibility_of(condition, judge);
    all = {all.met && next.met, all.unmet || next.unmet};
  }
  return all;
}

}  // namespace gridmarket
