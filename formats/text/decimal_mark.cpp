#include "formats/text/decimal_mark.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

#include "market/input_error.hpp"

namespace gridmarket::formats {
namespace {

std::string_view digits_and_marks(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789.,"));
}

char other_mark(char mark) {
  return mark == '.' ? ',' : '.';
}

/// Whether `digits` are a whole number with `mark` between its thousands.
bool is_grouped(std::string_view digits, char mark) {
  if (digits.size() % 4 == 0 || digits.starts_with('0')) {
    return false;
  }
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const bool between_groups = (digits.size() - i) % 4 == 0;
    if (between_groups ? digits[i] != mark : digits[i] < '0') {
      return false;
    }
  }
  return true;
}

/// Removes the spaces from "2 000 000", which spreadsheets write as no-break spaces.
std::string without_grouping_spaces(std::string_view text) {
  std::string marked(text);
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    boost::replace_all(marked, space, " ");
  }
  const std::size_t whole = marked.find_first_not_of("0123456789 ");
  if (is_grouped(std::string_view(marked).substr(0, whole), ' ')) {
    std::erase(marked, ' ');
  }
  return marked;
}

bool fits_decimal_mark(std::string_view number, char mark) {
  const std::string_view whole = number.substr(0, number.find(mark));
  const char grouping = other_mark(mark);
  return number.find_first_of(".,", whole.size() + 1) == std::string_view::npos &&
         (whole.find(grouping) == std::string_view::npos || is_grouped(whole, grouping));
}

}  // namespace

char decimal_mark_in(std::string_view text) {
  const std::string number(digits_and_marks(without_grouping_spaces(text)));
  const bool point = fits_decimal_mark(number, '.');
  if (point == fits_decimal_mark(number, ',')) {
    return 0;
  }
  return point ? '.' : ',';
}

std::string with_decimal_point(std::string_view written, char mark) {
  std::string text = without_grouping_spaces(written);
  const std::string_view number = digits_and_marks(text);
  if (number.find_first_of(".,") == std::string_view::npos) {
    return text;
  }
  if (mark == 0 && fits_decimal_mark(number, '.')) {
    throw InputError(fmt::format(
        "'{:.40}' may have decimals or thousands; write it without the mark, or add a 0 to its "
        "decimals",
        text));
  }
  if (mark == 0 || !fits_decimal_mark(number, mark)) {
    const std::string reason =
        decimal_mark_in(text) == 0 ? "" : fmt::format(" in a file with '{}' for decimals", mark);
    throw InputError(fmt::format("'{:.40}' is not a number{}", text, reason));
  }
  std::string plain(number);
  std::erase(plain, other_mark(mark));
  std::ranges::replace(plain, ',', '.');
  return plain.append(text.substr(number.size()));
}

}  // namespace gridmarket::formats
