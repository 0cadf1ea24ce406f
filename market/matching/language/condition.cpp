#include "market/matching/language/condition.hpp"

#include <algorithm>

namespace gridmarket {

bool Condition::met_by(const Attributes& attributes) const {
  const auto met = [&](const Condition& part) { return part.met_by(attributes); };
  switch (kind) {
    case Kind::kAll:
      return std::ranges::all_of(parts, met);
    case Kind::kAny:
      return std::ranges::any_of(parts, met);
    case Kind::kNot:
      return !met(parts.front());
    case Kind::kComparison:
      break;
  }
  const AttributeValue* offered = attributes.value(comparison.attribute);
  return offered != nullptr && comparison.met_by(*offered);
}

}  // namespace gridmarket
