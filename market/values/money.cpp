#include "market/values/money.hpp"

#include <fmt/core.h>

#include <cmath>

#include "market/input_error.hpp"

namespace gridmarket {
namespace {

__extension__ using Wide = __int128;

std::int64_t whole_units(double units) {
  if (!(std::abs(units) < 9e18)) {
    money_overflow();
  }
  return std::llrint(units);
}

std::string fixed_point(std::int64_t units, std::int64_t per_credit, int decimals) {
  return fmt::format("{}{}.{:0{}}", units < 0 ? "-" : "", std::abs(units / per_credit),
                     std::abs(units % per_credit), decimals);
}

}  // namespace

void money_overflow() {
  throw InputError("an amount of money is too large to count; use lower prices");
}

Money Money::from_credits(double credits) {
  return {whole_units(credits * 1e3)};
}

Price Price::from_credits(double credits) {
  return {whole_units(credits * 1e6)};
}

Money cost_of_many(Price price, int cores, Duration time) {
  Wide exact = 0;
  if (__builtin_mul_overflow(Wide{price.millionths} * cores, Wide{time.count()}, &exact)) {
    money_overflow();
  }
  const Wide thousandths = (exact + kPerThousandth / 2) / kPerThousandth;
  if (thousandths >= Money::unlimited().thousandths) {
    money_overflow();
  }
  return {static_cast<std::int64_t>(thousandths)};
}

Duration time_bought(Money funds, Price price, int cores) {
  if (funds == Money::unlimited() || price == Price{}) {
    return kForever;
  }
  const Wide most = Wide{funds.thousandths} * kPerThousandth + kPerThousandth / 2 - 1;
  const Wide time = most / (Wide{price.millionths} * cores);
  return time < kForever.count() ? Duration{static_cast<std::int64_t>(time)} : kForever;
}

std::string to_string(Money money) {
  return fixed_point(money.thousandths, 1'000, 3);
}

std::string to_string(Price price) {
  std::string text = fixed_point(price.millionths, 1'000'000, 6);
  for (int spare = 3; spare > 0 && text.back() == '0'; --spare) {
    text.pop_back();
  }
  return text;
}

}  // namespace gridmarket
