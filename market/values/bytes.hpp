// A size of memory or of a file.
#pragma once

#include <compare>
#include <cstdint>

#include "market/values/fields.hpp"

namespace gridmarket {

struct Bytes {
  std::int64_t count = 0;

  auto operator<=>(const Bytes&) const = default;
  GRIDMARKET_FIELDS(count)
};

}  // namespace gridmarket
