// Many resources' attributes by column, so that a request reads only those that it names.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "market/matching/attributes.hpp"
#include "market/matching/language/condition.hpp"

namespace gridmarket {

/// The least and the greatest of some numbers.
struct Extent {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(const AttributeValue& value);
  double width() const { return high - low; }
  /// From 0 at the least to 1 at the greatest; 1 if they are the same.
  double position(double number) const { return high > low ? (number - low) / width() : 1; }
};

/// One attribute, for the resources that have it.
struct AttributeColumn {
  struct Cell {
    AttributeValue value;
    std::uint32_t resource = 0;
  };

  std::vector<Cell> cells;
  /// Of the values that are not text.
  Extent extent;
};

/// For each resource, 1 or 0.
using ResourceMask = std::vector<std::uint8_t>;

/// A resource is known by its position among those given, which must outlive the table.
class AttributeTable {
 public:
  explicit AttributeTable(std::vector<const Attributes*> resources);
  explicit AttributeTable(std::span<const Attributes> resources);

  std::size_t size() const { return resources_.size(); }
  std::span<const Attributes* const> resources() const { return resources_; }

  /// By canonical name; empty if no resource has it.
  const AttributeColumn& column(std::string_view name) const;
  /// Replaces the entry of each resource that has a number under `name` by that number ÷ `unit`.
  void copy_numbers(std::string_view name, double unit, std::vector<double>& numbers) const;
  ResourceMask meeting(const Condition& condition) const;
  ResourceMask meeting_all(std::span<const Condition> conditions) const;

 private:
  std::vector<const Attributes*> resources_;
  std::map<std::string, AttributeColumn, std::less<>> columns_;
  AttributeColumn absent_;
};

}  // namespace gridmarket
