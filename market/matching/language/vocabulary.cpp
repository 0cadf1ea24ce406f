#include "market/matching/language/vocabulary.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "market/input_error.hpp"
#include "market/matching/language/words.hpp"

namespace gridmarket {
namespace {

constexpr auto kKnownAttributes = std::to_array<KnownAttribute>({
    {"memory", Dimension::kSize, 1e6, 32, 1e8},
    {"disk", Dimension::kSize, 1e6, 32, 1e10},
    {"clock", Dimension::kFrequency, 1e6, 32, 1e5},
    {"processors", Dimension::kNumber},
    {"cpu_load", Dimension::kShare, 1, 0, 1},
    {"memory_use", Dimension::kShare, 1, 0, 1},
    {"disk_use", Dimension::kShare, 1, 0, 1},
    {"vendor", Dimension::kText},
    {"os", Dimension::kText},
    {"name", Dimension::kText},
    {"site", Dimension::kText},
});

constexpr auto kAttributeSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"system", "os"},
    {"os_type", "os"},
    {"ram", "memory"},
    {"ram_size", "memory"},
    {"ram_usage", "memory_use"},
    {"cpu_speed", "clock"},
    {"proc_speed", "clock"},
    {"proc_type", "vendor"},
    {"cores", "processors"},
    {"cpus", "processors"},
    {"node_id", "name"},
});

bool starts_a_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || letter == '_' || (letter & 0x80) != 0;
}

bool continues_a_name(char letter) {
  return starts_a_name(letter) || (letter >= '0' && letter <= '9') || letter == '.' ||
         letter == '-';
}

}  // namespace

std::span<const KnownAttribute> known_attributes() {
  return kKnownAttributes;
}

const KnownAttribute* find_known_attribute(std::string_view name) {
  const auto known = std::ranges::find(kKnownAttributes, name, &KnownAttribute::name);
  return known == kKnownAttributes.end() ? nullptr : &*known;
}

std::string canonical_name(std::string_view name) {
  if (name.size() > kLongestAttributeName) {
    throw InputError(fmt::format("an attribute's name has at most {} characters: '{:.40}...'",
                                 kLongestAttributeName, name));
  }
  std::string result = folded(name);
  if (result.empty() || !starts_a_name(result[0]) ||
      !std::ranges::all_of(result, continues_a_name)) {
    throw InputError(fmt::format(
        "'{}' cannot name an attribute; use a letter, then letters, digits, '_', '-' and '.'",
        name));
  }
  for (const auto& [synonym, meaning] : kAttributeSynonyms) {
    if (result == synonym) {
      return std::string(meaning);
    }
  }
  return result;
}

}  // namespace gridmarket
