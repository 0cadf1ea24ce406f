#include "market/matching/qos.hpp"

#include <algorithm>
#include <utility>

namespace gridmarket {
namespace {

/// A resource that has been idle for this long counts half as much as one in use.
constexpr Duration kHalvingIdleness = 60s;

double value_distance(const AttributeValue& a, const AttributeValue& b, Extent extent) {
  if (a.is_text() || a.dimension != b.dimension) {
    return a.spelling == b.spelling ? 0 : 1;
  }
  extent.include(a);
  extent.include(b);
  const double gap = std::max(a.low - b.high, b.low - a.high);
  return gap > 0 ? gap / extent.width() : 0;
}

double availability_near(const Attributes& request, const AttributeTable& grid,
                         std::span<const SlotAvailability> slots, std::size_t neighbours) {
  std::vector<std::pair<double, std::size_t>> nearest;
  nearest.reserve(grid.size());
  for (const Attributes* resource : grid.resources()) {
    nearest.emplace_back(qos_distance(request, *resource, grid), nearest.size());
  }
  const auto count = static_cast<std::ptrdiff_t>(std::min(neighbours, nearest.size()));
  std::ranges::partial_sort(nearest, nearest.begin() + count);

  double available = 0;
  double weights = 0;
  for (const auto& [distance, resource] : std::span(nearest).first(count)) {
    const double weight = 1 / (1 + to_seconds(slots[resource].idle) / to_seconds(kHalvingIdleness));
    available += weight * slots[resource].free_share;
    weights += weight;
  }
  return weights > 0 ? available / weights : 0;
}

}  // namespace

Attributes qos_wanted_by(const Requirement& requirement) {
  Attributes point;
  for (const Condition& clause : requirement.clauses()) {
    const Comparison& asked = clause.comparison;
    const bool fits =
        point.size() < kMostAttributes && asked.wanted_text.size() <= kLongestAttributeText;
    if (clause.kind == Condition::Kind::kComparison && asked.relation != Relation::kUnequal &&
        fits) {
      point.set(asked.attribute, asked.wanted_text);
    }
  }
  return point;
}

double qos_distance(const Attributes& a, const Attributes& b, const AttributeTable& grid) {
  double sum = 0;
  int shared = 0;
  for (const Attribute& mine : a) {
    const AttributeValue* theirs = b.value(mine.name);
    if (theirs != nullptr && mine.name != "name") {
      sum += value_distance(mine.value, *theirs, grid.column(mine.name).extent);
      ++shared;
    }
  }
  return shared > 0 ? sum / shared : 1;
}

std::vector<std::vector<std::size_t>> resource_pools(const AttributeTable& grid,
                                                     double similarity) {
  const auto resources = grid.resources();
  std::vector<std::vector<std::size_t>> pools;
  for (std::size_t resource = 0; resource < resources.size(); ++resource) {
    const auto near = std::ranges::find_if(pools, [&](const std::vector<std::size_t>& pool) {
      return qos_distance(*resources[pool.front()], *resources[resource], grid) < similarity;
    });
    (near == pools.end() ? pools.emplace_back() : *near).push_back(resource);
  }
  return pools;
}

KapacVerdict decide_kapac(const Attributes& request, std::span<const Attributes* const> waiting,
                          const AttributeTable& grid, std::span<const SlotAvailability> slots,
                          const KapacRules& rules) {
  const auto similar = std::ranges::count_if(waiting, [&](const Attributes* other) {
    return qos_distance(request, *other, grid) < rules.similarity;
  });
  if (similar >= rules.neighbours) {
    return KapacVerdict::kTooManySimilar;
  }
  return availability_near(request, grid, slots, rules.neighbours) > rules.availability
             ? KapacVerdict::kAccept
             : KapacVerdict::kUnavailable;
}

}  // namespace gridmarket
