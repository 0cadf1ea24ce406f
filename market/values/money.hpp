// Exact amounts and prices, and the one function by which both sides compute a bill.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>

#include "market/values/fields.hpp"
#include "market/values/time.hpp"

namespace gridmarket {

/// Throws InputError: only prices or lengths beyond all real use can overflow an amount.
[[noreturn]] void money_overflow();

/// Whole thousandths of a credit, with checked arithmetic.
struct Money {
  std::int64_t thousandths = 0;

  static Money from_credits(double credits);
  /// Stands for "no limit": compare with it, and never add to it.
  static constexpr Money unlimited() { return {std::numeric_limits<std::int64_t>::max()}; }

  double credits() const { return static_cast<double>(thousandths) / 1e3; }

  Money& operator+=(Money other) {
    if (__builtin_add_overflow(thousandths, other.thousandths, &thousandths)) {
      money_overflow();
    }
    return *this;
  }
  Money& operator-=(Money other) {
    if (__builtin_sub_overflow(thousandths, other.thousandths, &thousandths)) {
      money_overflow();
    }
    return *this;
  }
  friend Money operator+(Money a, Money b) { return a += b; }
  friend Money operator-(Money a, Money b) { return a -= b; }
  auto operator<=>(const Money&) const = default;
  GRIDMARKET_FIELDS(thousandths)
};

/// Credits per core-second, in whole millionths.
struct Price {
  std::int64_t millionths = 0;

  static Price from_credits(double credits);
  /// Stands for "no ceiling".
  static constexpr Price unlimited() { return {std::numeric_limits<std::int64_t>::max()}; }

  double credits() const { return static_cast<double>(millionths) / 1e6; }
  auto operator<=>(const Price&) const = default;
  GRIDMARKET_FIELDS(millionths)
};

/// Millionths of a credit times microseconds, in one thousandth of a credit.
inline constexpr std::int64_t kPerThousandth = 1'000'000'000;

/// `cost_of`, where its product does not fit 64 bits.
Money cost_of_many(Price price, int cores, Duration time);

/// What `cores` cost for `time`, to the nearest thousandth.
inline Money cost_of(Price price, int cores, Duration time) {
  std::int64_t exact = 0;
  if (__builtin_mul_overflow(price.millionths, cores, &exact) ||
      __builtin_mul_overflow(exact, time.count(), &exact) ||
      __builtin_add_overflow(exact, kPerThousandth / 2, &exact)) {
    return cost_of_many(price, cores, time);
  }
  return {exact / kPerThousandth};
}

/// The longest time whose cost is within `funds`.
Duration time_bought(Money funds, Price price, int cores);

/// In credits, exactly: "12.500".
std::string to_string(Money money);
/// In credits, exactly, with three to six decimals.
std::string to_string(Price price);

}  // namespace gridmarket
