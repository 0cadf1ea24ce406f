// The names of attributes: their spelling, and those whose meaning is fixed.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "market/values/units.hpp"

namespace gridmarket {

inline constexpr std::size_t kLongestAttributeName = 128;

struct KnownAttribute {
  std::string_view name;
  Dimension dimension;
  /// What a number without a unit counts, in base units.
  double bare_unit = 0;
  /// A bare number outside these bounds, other than 0, was probably meant in another unit.
  double least_bare = 0;
  double most_bare = 0;
};

std::span<const KnownAttribute> known_attributes();

/// The entry for a canonical name, or null.
const KnownAttribute* find_known_attribute(std::string_view name);

/// In lower case, and with a synonym such as `system` resolved. Throws InputError if it is no name.
std::string canonical_name(std::string_view name);

}  // namespace gridmarket
