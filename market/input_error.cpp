#include "market/input_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace gridmarket {
namespace {

constexpr std::size_t kLongestEcho = 80;

/// Levenshtein distance, ignoring letter case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j]));
      const std::size_t replaced = diagonal + (same ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

InputError InputError::at(std::string_view place) const {
  return InputError(fmt::format("{}: {}", place, what()));
}

InputError unknown(std::string_view kind, std::string_view word,
                   std::span<const std::string_view> known) {
  word = word.substr(0, kLongestEcho);
  const std::string complaint = fmt::format("unknown {} '{}'", kind, word);
  if (known.empty()) {
    return InputError(complaint);
  }
  const auto distance = [&](std::string_view other) { return edit_distance(word, other); };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, word.size() / 2)) {
    return InputError(fmt::format("{}; did you mean '{}'?", complaint, nearest));
  }
  return InputError(fmt::format("{}; known: {}", complaint, fmt::join(known, ", ")));
}

}  // namespace gridmarket
