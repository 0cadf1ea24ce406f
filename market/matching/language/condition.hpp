// The tree of a parsed requirement, and what it means for a value to satisfy it.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "market/matching/attributes.hpp"

namespace gridmarket {

enum class Relation : std::uint8_t { kEqual, kUnequal, kLess, kAtMost, kMore, kAtLeast };

struct Comparison {
  /// Canonical.
  std::string attribute;
  Relation relation = Relation::kEqual;
  AttributeValue wanted;
  std::string wanted_text;

  /// An offered range is what a resource can be set to, so it is enough that some point of it
  /// does. A wanted range must be covered by an offered range, or contain a single value.
  bool met_by(const AttributeValue& offered) const;
};

struct Condition {
  enum class Kind : std::uint8_t { kComparison, kAll, kAny, kNot };

  Kind kind = Kind::kComparison;
  Comparison comparison;
  std::vector<Condition> parts;
  /// As the user wrote it.
  std::string text;

  /// A comparison fails on a resource that lacks its attribute.
  bool met_by(const Attributes& attributes) const;

  template <class Visit>
  void each_comparison(const Visit& visit) const {
    if (kind == Kind::kComparison) {
      visit(*this);
    }
    for (const Condition& part : parts) {
      part.each_comparison(visit);
    }
  }
};

/// a <= b, forgiving the rounding by which 1.1GHz differs from 1100MHz.
inline bool nearly_at_most(double a, double b) {
  return a <= b + 1e-14 * std::abs(b);
}

inline bool Comparison::met_by(const AttributeValue& offered) const {
  const bool alike = offered.dimension == wanted.dimension && !wanted.is_text();
  const auto equal = [&] {
    if (!alike) {
      return offered.spelling == wanted.spelling;
    }
    const AttributeValue& outer = offered.is_range() ? offered : wanted;
    const AttributeValue& inner = offered.is_range() ? wanted : offered;
    return nearly_at_most(outer.low, inner.low) && nearly_at_most(inner.high, outer.high);
  };
  switch (relation) {
    case Relation::kEqual:
      return equal();
    case Relation::kUnequal:
      return !equal();
    case Relation::kLess:
      return alike && !nearly_at_most(wanted.low, offered.low);
    case Relation::kAtMost:
      return alike && nearly_at_most(offered.low, wanted.low);
    case Relation::kMore:
      return alike && !nearly_at_most(offered.high, wanted.low);
    case Relation::kAtLeast:
      return alike && nearly_at_most(wanted.low, offered.high);
  }
  return false;
}

}  // namespace gridmarket
