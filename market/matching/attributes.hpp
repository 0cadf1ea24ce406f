// What a resource says of itself: typed values under dotted names that ignore letter case.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "market/matching/language/value.hpp"
#include "market/values/bytes.hpp"
#include "market/values/units.hpp"

namespace gridmarket {

inline constexpr std::size_t kMostAttributes = 256;
inline constexpr std::size_t kLongestAttributeText = 1024;

struct Attribute {
  /// Canonical.
  std::string name;
  /// As it was given.
  std::string text;
  AttributeValue value;

  bool operator==(const Attribute&) const = default;
};

class Attributes {
 public:
  /// Each `set` adds or replaces, and throws InputError for a bad name or value.
  void set(std::string_view name, std::string_view text);
  /// As if a user had written the bare number: MB of memory or disk, MHz of clock, 0 to 1 of a
  /// share. Measurements go in as a Quantity or Bytes.
  void set(std::string_view name, double number);
  void set(std::string_view name, Quantity quantity);
  void set(std::string_view name, Bytes size);

  /// By any spelling of the name; null if absent.
  const Attribute* find(std::string_view name) const;
  /// By the canonical name alone, which is quicker.
  const AttributeValue* value(std::string_view canonical) const;
  /// In base units (bytes, hertz, 1 for 100%); of a range, its top.
  std::optional<double> number(std::string_view name) const;
  /// Empty if absent.
  std::string_view text(std::string_view name) const;

  /// In order of name.
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  bool operator==(const Attributes&) const = default;

  template <class Archive>
  void save(Archive& archive) const {
    archive(names_and_texts());
  }
  template <class Archive>
  void load(Archive& archive) {
    std::vector<std::string> words;
    archive(words);
    *this = from_names_and_texts(words);
  }

 private:
  std::vector<std::string> names_and_texts() const;
  static Attributes from_names_and_texts(const std::vector<std::string>& words);

  std::vector<Attribute> entries_;
};

}  // namespace gridmarket
