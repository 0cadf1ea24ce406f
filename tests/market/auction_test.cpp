#include "market/catalogue.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "market/input_error.hpp"
#include "market/values/units.hpp"

namespace gridmarket {
namespace {

AuctionResult auction_of(std::string_view name, const std::vector<double>& amounts,
                         const std::vector<AuctionAsk>& asks) {
  std::vector<AuctionBid> bids;
  bids.reserve(amounts.size());
  for (const double amount : amounts) {
    bids.push_back({amount > 0 ? std::optional(Price::from_credits(amount)) : std::nullopt});
  }
  return market_catalogue().auction.make(name, {})->clear(bids, asks);
}

AuctionAsk asking(double credits, int cores) {
  return {Price::from_credits(credits), cores};
}

/// "BID pays PRICE" or "BID waits PRICE", for each award.
std::string awards_of(const AuctionResult& result) {
  std::string text;
  for (const AuctionAward& award : result.awards) {
    text += std::to_string(award.bid) + (award.waits ? " waits " : " pays ") +
            to_string(Quantity{award.price.credits()}) + "; ";
  }
  return text;
}

}  // namespace

TEST_CASE("four bids for one core are served from the highest down") {
  CHECK(awards_of(auction_of("first-price", {10, 40, 20, 30}, {asking(5, 1)})) ==
        "1 pays 40; 3 waits 30; 2 waits 20; 0 waits 10; ");
  CHECK(awards_of(auction_of("second-price", {10, 40, 20, 30}, {asking(5, 1)})) ==
        "1 pays 30; 3 waits 20; 2 waits 10; 0 waits 5; ");
}

TEST_CASE(
    "an english price is the first step past the rival, a dutch one the last within the bid") {
  // The steps are of 0.001, from the posted price.
  const std::vector<double> bids{1.0025, 1.0075, 1.0072, 1};
  const auto prices = [&](std::string_view name) {
    std::vector<std::int64_t> millionths;
    for (const AuctionAward& award : auction_of(name, bids, {asking(1, 1)}).awards) {
      millionths.push_back(award.price.millionths - 1'000'000);
    }
    return millionths;
  };
  CHECK(prices("english") == std::vector<std::int64_t>{7500, 3000, 0, 0});
  CHECK(prices("dutch") == std::vector<std::int64_t>{7000, 7000, 2000, 0});
}

TEST_CASE(
    "a missing bid is the posted price, a lower one is refused, and ties go to the earliest") {
  const AuctionResult result = auction_of("second-price", {0, 4, 9, 9}, {asking(5, 2)});
  CHECK(awards_of(result) == "2 pays 9; 3 pays 5; 0 waits 5; ");
  CHECK(result.refused == std::vector<std::size_t>{1});
}

TEST_CASE("a double auction clears midway between its last matched bid and ask") {
  const AuctionResult result =
      auction_of("double", {10, 40, 20, 30, 1}, {asking(25, 1), asking(5, 1), asking(12, 1)});
  CHECK(awards_of(result) == "1 pays 21; 3 pays 21; ");
  CHECK(result.deferred == std::vector<std::size_t>{2, 0});
  CHECK(result.refused == std::vector<std::size_t>{4});
  CHECK(awards_of(auction_of("double", {0}, {asking(5, 1), asking(90, 1)})) == "0 pays 5; ");
}

TEST_CASE("an unknown auction is refused") {
  CHECK(market_catalogue().auction.make("none", {}) == nullptr);
  CHECK_THROWS_AS(market_catalogue().auction.make("candle", {}), InputError);
}

TEST_CASE("no auction oversells, charges above a bid, pays below an ask or loses a bid") {
  CHECK(rc::check([] {
    std::vector<AuctionBid> bids(*rc::gen::inRange(0, 12));
    for (AuctionBid& bid : bids) {
      const Price price{*rc::gen::inRange(0, 20)};
      bid = {price.millionths > 0 ? std::optional(price) : std::nullopt, *rc::gen::inRange(1, 4)};
    }
    std::vector<AuctionAsk> asks(*rc::gen::inRange(0, 4));
    for (AuctionAsk& ask : asks) {
      ask = {Price{*rc::gen::inRange(0, 20)}, *rc::gen::inRange(0, 6)};
    }
    const auto name = *rc::gen::element<std::string>("first-price", "second-price", "double");
    const auto [awards, deferred, refused] =
        market_catalogue().auction.make(name, {})->clear(bids, asks);
    RC_ASSERT(awards.size() + deferred.size() + refused.size() == bids.size());
    for (const AuctionAward& award : awards) {
      asks[award.ask].free_cores -= award.waits ? 0 : bids[award.bid].cores;
      RC_ASSERT(asks[award.ask].free_cores >= 0);
      RC_ASSERT(award.price >= asks[award.ask].posted);
      RC_ASSERT(award.price <= bids[award.bid].price.value_or(Price::unlimited()));
    }
  }));
}

}  // namespace gridmarket
