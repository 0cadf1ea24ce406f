// Distance between qualities of service, by which similar resources form a pool.
#pragma once

#include <vector>

#include "market/matching/attribute_table.hpp"

namespace gridmarket {

/// From 0 to 1: the mean, over the attributes that both have, of the gap ÷ the attribute's extent
/// in `grid` for numbers, and of 0 or 1 for the rest. Names do not count. With none shared, 1.
double qos_distance(const Attributes& a, const Attributes& b, const AttributeTable& grid);

struct Nearby {
  /// A position among the resources given.
  std::size_t resource = 0;
  double distance = 0;
};

/// All of `resources` by their distance from `point`; equals keep their order.
std::vector<Nearby> nearest_first(const Attributes& point,
                                  std::vector<const Attributes*> resources);

}  // namespace gridmarket
