#include "market/matching/attributes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "market/input_error.hpp"
#include "market/matching/language/vocabulary.hpp"
#include "market/matching/language/words.hpp"

namespace gridmarket {

void Attributes::set(std::string_view name, std::string_view text) {
  Attribute entry{.name = canonical_name(name)};
  if (text.size() > kLongestAttributeText) {
    throw InputError(
        fmt::format("the value of {} is over {} characters long", name, kLongestAttributeText));
  }
  entry.text = without_margins(text);
  entry.value = read_attribute_value(entry.name, entry.text);

  const auto place = std::ranges::lower_bound(entries_, entry.name, {}, &Attribute::name);
  if (place != entries_.end() && place->name == entry.name) {
    *place = std::move(entry);
    return;
  }
  if (entries_.size() == kMostAttributes) {
    throw InputError(fmt::format("a resource has at most {} attributes", kMostAttributes));
  }
  entries_.insert(place, std::move(entry));
}

void Attributes::set(std::string_view name, double number) {
  set(name, Quantity{number});
}

void Attributes::set(std::string_view name, Quantity quantity) {
  set(name, to_string(quantity));
}

void Attributes::set(std::string_view name, Bytes size) {
  set(name, to_string(size));
}

const Attribute* Attributes::find(std::string_view name) const {
  const auto entry = std::ranges::find(entries_, canonical_name(name), &Attribute::name);
  return entry == entries_.end() ? nullptr : &*entry;
}

const AttributeValue* Attributes::value(std::string_view canonical) const {
  const auto entry = std::ranges::find(entries_, canonical, &Attribute::name);
  return entry == entries_.end() ? nullptr : &entry->value;
}

std::optional<double> Attributes::number(std::string_view name) const {
  const Attribute* entry = find(name);
  if (entry == nullptr || entry->value.is_text()) {
    return std::nullopt;
  }
  return entry->value.high;
}

std::string_view Attributes::text(std::string_view name) const {
  const Attribute* entry = find(name);
  return entry == nullptr ? std::string_view() : entry->text;
}

std::vector<std::string> Attributes::names_and_texts() const {
  std::vector<std::string> words;
  words.reserve(2 * entries_.size());
  for (const Attribute& entry : entries_) {
    words.push_back(entry.name);
    words.push_back(entry.text);
  }
  return words;
}

Attributes Attributes::from_names_and_texts(const std::vector<std::string>& words) {
  if (words.size() % 2 != 0) {
    throw InputError("an attribute has a name but no value");
  }
  Attributes attributes;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    attributes.set(words[i], words[i + 1]);
  }
  return attributes;
}

}  // namespace gridmarket
