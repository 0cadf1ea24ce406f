#include "formats/text/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "market/input_error.hpp"
#include "market/matching/language/words.hpp"
#include "market/values/units.hpp"

namespace gridmarket::formats {
namespace {

std::string_view without_plus(std::string_view text) {
  text = without_margins(text);
  return text.starts_with('+') ? text.substr(1) : text;
}

template <class Number>
bool is_exactly(std::string_view text, Number& number) {
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && rest == text.data() + text.size();
}

void check_range(double amount, std::string_view text, Range range, double ceiling) {
  const double most = std::min(range.most, ceiling);
  if (amount > most) {
    throw InputError(fmt::format("must be at most {:.15g}, not {:.40}", most, text));
  }
  if (amount >= range.least) {
    return;
  }
  if (amount < 0 && range.least == 0) {
    throw InputError(fmt::format("must not be negative, but is {:.40}", text));
  }
  if (amount <= 0 && range.least > 0 && range.least < 1) {
    throw InputError(fmt::format("must be above 0, not {:.40}", text));
  }
  throw InputError(fmt::format("must be at least {:.15g}, not {:.40}", range.least, text));
}

double number_within(std::string_view text, Range range, double ceiling) {
  double number = 0;
  if (!is_exactly(without_plus(text), number) || !std::isfinite(number)) {
    throw InputError(fmt::format("'{:.40}' is not a number", text));
  }
  check_range(number, text, range, ceiling);
  return number;
}

double whole_within(std::string_view text, Range range, double ceiling) {
  const double number = number_within(text, range, ceiling);
  if (number != std::floor(number)) {
    throw InputError(fmt::format("must be a whole number, not {:.40}", text));
  }
  return number;
}

}  // namespace

void parse_into(std::string_view text, double& value, Range range) {
  value = number_within(text, range, range.most);
}

void parse_into(std::string_view text, int& value, Range range) {
  value = static_cast<int>(whole_within(text, range, std::numeric_limits<int>::max()));
}

void parse_into(std::string_view text, std::uint64_t& value, Range range) {
  // A double would round away the last digits of a long seed.
  if (is_exactly(without_plus(text), value)) {
    check_range(static_cast<double>(value), text, range, range.most);
  } else {
    value = static_cast<std::uint64_t>(whole_within(text, range, 0x1p53));
  }
}

void parse_into(std::string_view text, Duration& value, Range range) {
  value = parse_duration(without_plus(text));
  check_range(to_seconds(value), text, range, kLongestTime);
}

void parse_into(std::string_view text, Time& value, Range range) {
  Duration since_start{};
  parse_into(text, since_start, range);
  value = Time{since_start};
}

void parse_into(std::string_view text, Bytes& value, Range range) {
  double count = 0;
  if (is_exactly(without_plus(text), count)) {
    value = {std::llround(number_within(text, range, kLargestSize))};
    return;
  }
  value = parse_size(text);
  check_range(static_cast<double>(value.count), text, range, kLargestSize);
}

void parse_into(std::string_view text, Bandwidth& value, Range range) {
  const auto rate = read_quantity(text);
  const auto measures = [&](Dimension dimension) { return rate && rate->dimension == dimension; };
  if (!measures(Dimension::kBandwidth) && !measures(Dimension::kSize) &&
      !measures(Dimension::kNumber)) {
    throw InputError(fmt::format("'{:.40}' is not {}", text, describe(Dimension::kBandwidth)));
  }
  check_range(rate->amount, text, range, kLargestSize);
  value = {rate->amount};
}

void parse_into(std::string_view text, Money& value, Range range) {
  value = Money::from_credits(number_within(text, range, kMostMoney));
}

void parse_into(std::string_view text, Price& value, Range range) {
  value = Price::from_credits(number_within(text, range, kHighestPrice));
}

}  // namespace gridmarket::formats
