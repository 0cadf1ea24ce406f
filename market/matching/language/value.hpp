// An attribute's value in the form that is compared: text, a quantity or a range of quantities.
#pragma once

#include <cstddef>
#include <string_view>

#include "market/values/units.hpp"

namespace gridmarket {

struct AttributeValue {
  /// In base units. They are equal unless this is a range.
  double low = 0;
  double high = 0;
  /// A hash of the text without letter case, so that comparing follows no pointer.
  std::size_t spelling = 0;
  Dimension dimension = Dimension::kText;

  bool is_text() const { return dimension == Dimension::kText; }
  bool is_range() const { return low != high; }
  double middle() const { return low / 2 + high / 2; }
  bool operator==(const AttributeValue&) const = default;
};

/// Reads `text` as a value of the attribute with this canonical name. Whatever is no quantity or
/// range is text, but a well-known attribute takes only its own dimension: throws InputError.
AttributeValue read_attribute_value(std::string_view name, std::string_view text);

}  // namespace gridmarket
