#include <doctest/doctest.h>

#include "market/books/tariff.hpp"
#include "market/catalogue.hpp"

namespace gridmarket {
namespace {

double posted_price(const Rules& rules, double load) {
  const Listing listing{.base_price = Price::from_credits(800),
                        .max_price = Price::from_credits(2400)};
  Tariff tariff(market_catalogue().make_pricing(rules));
  Random random;
  tariff.update(listing, load, 0.5, Time{10s}, random);
  return tariff.price().credits();
}

}  // namespace

TEST_CASE("the load price follows DIRSS-G's formula up to its maximum") {
  const Rules rules{.steepness = 0.01};
  CHECK(posted_price(rules, 0) == 800);
  CHECK(posted_price(rules, 0.5) == 1200);
  CHECK(posted_price(rules, 0.7) == 1360);
  CHECK(posted_price(rules, 1) == 2260);
  CHECK(posted_price(rules, 2) == 2400);
}

TEST_CASE("the default steepness scales with the base price") {
  CHECK(posted_price({}, 1) == 1360 + 9 * 80);
}

TEST_CASE("a formula sees the price, load, waiting demand, time and previous price") {
  CHECK(posted_price({.pricing = "price * (1 + load^2)"}, 0.5) == 1000);
  CHECK(posted_price({.pricing = "previous + time * waiting"}, 0) == 805);
  CHECK(posted_price({.pricing = "0 - price"}, 0) == 0);
}

TEST_CASE("where a formula need not be finite, infinity is a bound and no number the last price") {
  CHECK(posted_price({.pricing = "price / (1 - load)", .finite_prices_only = false}, 1) == 2400);
  CHECK(posted_price({.pricing = "ln(load)", .finite_prices_only = false}, 0) == 0);
  CHECK(posted_price({.pricing = "sqrt(0 - load)", .finite_prices_only = false}, 1) == 800);
}

TEST_CASE("a misspelt policy or variable is named, with the nearest") {
  const Catalogue catalogue = market_catalogue();
  CHECK_THROWS_WITH(catalogue.check("pricing", "fixd"),
                    "unknown pricing 'fixd'; did you mean 'fixed'?");
  CHECK_THROWS_WITH(catalogue.check("pricing", "price * laod"),
                    doctest::Contains("did you mean 'load'"));
  CHECK_THROWS_AS(catalogue.check("pricing", "price * (1 +"), InputError);
  CHECK_THROWS_AS(catalogue.check("pricing", "price * 1,5"), InputError);
}

}  // namespace gridmarket
