// Distance between qualities of service, pools of similar resources, and the kAPAC decision.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "market/matching/attribute_table.hpp"
#include "market/matching/requirement.hpp"
#include "market/rules.hpp"
#include "market/time.hpp"

namespace gridmarket {

/// The values that a requirement's top-level comparisons name, as a point to measure from.
Attributes qos_wanted_by(const Requirement& requirement);

/// From 0 to 1: the mean, over the attributes that both have, of the gap ÷ the attribute's extent
/// in `grid` for numbers, and of 0 or 1 for the rest. Names do not count. With none shared, 1.
double qos_distance(const Attributes& a, const Attributes& b, const AttributeTable& grid);

/// Each pool lists resources nearer than `similarity` to its first. Every resource is in one.
std::vector<std::vector<std::size_t>> resource_pools(const AttributeTable& grid, double similarity);

/// A resource's state for the slot that a request asks for.
struct SlotAvailability {
  /// The share of the slot's core-seconds that is free.
  double free_share = 1;
  /// Since it was last used.
  Duration idle{};
};

enum class KapacVerdict : std::uint8_t { kAccept, kTooManySimilar, kUnavailable };

/// `slots` is by resource of `grid`.
KapacVerdict decide_kapac(const Attributes& request, std::span<const Attributes* const> waiting,
                          const AttributeTable& grid, std::span<const SlotAvailability> slots,
                          const KapacRules& rules);

}  // namespace gridmarket
