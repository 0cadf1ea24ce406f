#include "market/matching/attribute_table.hpp"

#include <algorithm>
#include <functional>

namespace gridmarket {
namespace {

std::vector<const Attributes*> addresses_of(std::span<const Attributes> resources) {
  std::vector<const Attributes*> addresses;
  addresses.reserve(resources.size());
  for (const Attributes& resource : resources) {
    addresses.push_back(&resource);
  }
  return addresses;
}

}  // namespace

void Extent::include(const AttributeValue& value) {
  if (!value.is_text()) {
    low = std::min(low, value.low);
    high = std::max(high, value.high);
  }
}

AttributeTable::AttributeTable(std::span<const Attributes> resources)
    : AttributeTable(addresses_of(resources)) {}

AttributeTable::AttributeTable(std::vector<const Attributes*> resources)
    : resources_(std::move(resources)) {
  for (std::uint32_t resource = 0; resource < resources_.size(); ++resource) {
    for (const Attribute& attribute : *resources_[resource]) {
      AttributeColumn& target = columns_[attribute.name];
      target.cells.push_back({attribute.value, resource});
      target.extent.include(attribute.value);
    }
  }
}

const AttributeColumn& AttributeTable::column(std::string_view name) const {
  const auto found = columns_.find(name);
  return found == columns_.end() ? absent_ : found->second;
}

void AttributeTable::copy_numbers(std::string_view name, double unit,
                                  std::vector<double>& numbers) const {
  for (const auto& [value, resource] : column(name).cells) {
    if (!value.is_text()) {
      numbers[resource] = value.high / unit;
    }
  }
}

ResourceMask AttributeTable::meeting(const Condition& condition) const {
  if (condition.kind == Condition::Kind::kAll) {
    return meeting_all(condition.parts);
  }
  ResourceMask mask(size());
  if (condition.kind == Condition::Kind::kComparison) {
    for (const auto& [value, resource] : column(condition.comparison.attribute).cells) {
      mask[resource] = condition.comparison.met_by(value);
    }
  }
  for (const Condition& part : condition.parts) {
    std::ranges::transform(mask, meeting(part), mask.begin(), std::bit_or{});
  }
  if (condition.kind == Condition::Kind::kNot) {
    std::ranges::transform(mask, mask.begin(), std::logical_not{});
  }
  return mask;
}

ResourceMask AttributeTable::meeting_all(std::span<const Condition> conditions) const {
  ResourceMask mask(size(), 1);
  for (const Condition& condition : conditions) {
    std::ranges::transform(mask, meeting(condition), mask.begin(), std::bit_and{});
  }
  return mask;
}

}  // namespace gridmarket
