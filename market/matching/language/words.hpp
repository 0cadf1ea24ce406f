// Text as the requirement language sees it: without margins or ASCII letter case, in any locale.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace gridmarket {

inline constexpr std::string_view kBlankLetters = " \t\r\n";

constexpr char folded(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline std::string folded(std::string_view text) {
  std::string result(text);
  std::ranges::transform(text, result.begin(), [](char letter) { return folded(letter); });
  return result;
}

constexpr bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return folded(x) == folded(y); });
}

constexpr std::string_view without_margins(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlankLetters), text.size()));
  return text.substr(0, text.find_last_not_of(kBlankLetters) + 1);
}

}  // namespace gridmarket
