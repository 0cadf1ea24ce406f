#include "market/matching/language/value.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <optional>

#include "market/input_error.hpp"
#include "market/matching/language/vocabulary.hpp"
#include "market/matching/language/words.hpp"

namespace gridmarket {
namespace {

std::optional<AttributeValue> read_range(std::string_view from, std::string_view to) {
  auto low = read_quantity(from);
  const auto high = read_quantity(to);
  if (!low || !high) {
    return std::nullopt;
  }
  if (low->dimension == Dimension::kNumber) {
    // One unit may serve both ends, as in "0.3-30kV".
    const std::string_view unit = to.substr(to.find_last_of("0123456789.") + 1);
    low = read_quantity(fmt::format("{}{}", from, unit));
  }
  if (!low || low->dimension != high->dimension || low->amount > high->amount) {
    return std::nullopt;
  }
  return AttributeValue{.low = low->amount, .high = high->amount, .dimension = low->dimension};
}

AttributeValue read_any_value(std::string_view text) {
  if (const auto single = read_quantity(text)) {
    return {.low = single->amount, .high = single->amount, .dimension = single->dimension};
  }
  for (const std::string_view mark : std::array{"..", "~", "-"}) {
    const std::size_t at = text.find(mark, 1);
    if (at == std::string_view::npos) {
      continue;
    }
    if (const auto range = read_range(text.substr(0, at), text.substr(at + mark.size()))) {
      return *range;
    }
  }
  return {};
}

AttributeValue read_known_value(const KnownAttribute& known, std::string_view text) {
  if (known.dimension == Dimension::kText) {
    return {};
  }
  AttributeValue value = read_any_value(text);
  const auto plausible = [&](double bare) {
    return bare == 0 || (bare >= known.least_bare && bare <= known.most_bare);
  };
  const auto refusal = [&](std::string_view fault) {
    return InputError(
        fmt::format("'{:.80}' {}: {} is {}", text, fault, known.name, describe(known.dimension)));
  };
  if (value.low < 0) {
    throw refusal("is negative");
  }
  if (value.dimension == known.dimension) {
    return value;
  }
  if (value.dimension != Dimension::kNumber) {
    throw refusal(value.is_text() ? "is no number with a known unit" : "has unlike units");
  }
  if (!plausible(value.low) || !plausible(value.high)) {
    throw refusal("needs a unit");
  }
  value.low *= known.bare_unit;
  value.high *= known.bare_unit;
  value.dimension = known.dimension;
  return value;
}

}  // namespace

AttributeValue read_attribute_value(std::string_view name, std::string_view text) {
  const KnownAttribute* known = find_known_attribute(name);
  AttributeValue value = known != nullptr ? read_known_value(*known, text) : read_any_value(text);
  value.spelling = std::hash<std::string>{}(folded(text));
  return value;
}

}  // namespace gridmarket
