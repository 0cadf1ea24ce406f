// What may be true of a condition when only the bounds of a group's values are known.
#pragma once

#include <functional>
#include <span>

#include "market/matching/language/condition.hpp"

namespace gridmarket {

/// Each is false only if that is so for every member of the group.
struct Possibility {
  bool met = true;
  bool unmet = true;
};

/// For a group whose values are all this text, or all within this range.
Possibility possibility_within(const AttributeValue& bounds, const Comparison& comparison);

using ComparisonJudge = std::function<Possibility(const Comparison&)>;

Possibility possibility_of_all(std::span<const Condition> conditions, const ComparisonJudge& judge);

}  // namespace gridmarket
