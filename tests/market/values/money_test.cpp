#include "market/values/money.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "market/input_error.hpp"

namespace gridmarket {

TEST_CASE("a bill is price times cores times seconds") {
  CHECK(to_string(cost_of(Price::from_credits(1300), 4, 2500ms)) == "13000.000");
  CHECK(to_string(cost_of(Price::from_credits(0.25), 1, 10ms)) == "0.003");
  CHECK(to_string(cost_of(Price::from_credits(2400), 8192, 72h)) == "5096079360000.000");
}

TEST_CASE("amounts and prices print exactly") {
  CHECK(to_string(Money{-5}) == "-0.005");
  CHECK(to_string(Price::from_credits(800)) == "800.000");
  CHECK(to_string(Price::from_credits(0.00125)) == "0.00125");
}

TEST_CASE("money that would overflow is refused") {
  CHECK_THROWS_AS(Money::unlimited() + Money{1}, InputError);
  CHECK_THROWS_AS(Money::from_credits(1e17), InputError);
  CHECK_THROWS_AS(cost_of(Price::from_credits(1e12), 1'000'000, 1000h), InputError);
}

TEST_CASE("funds buy the longest time that they cover") {
  CHECK(rc::check([] {
    const Money funds{*rc::gen::inRange<std::int64_t>(0, 1'000'000'000)};
    const Price price{*rc::gen::inRange<std::int64_t>(1000, 5'000'000'000)};
    const int cores = *rc::gen::inRange(1, 100);
    const Duration time = time_bought(funds, price, cores);
    RC_ASSERT(cost_of(price, cores, time) <= funds);
    RC_ASSERT(cost_of(price, cores, time + 1us) > funds);
  }));
}

}  // namespace gridmarket
