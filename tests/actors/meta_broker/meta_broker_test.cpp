#include "actors/meta_broker/meta_broker.hpp"

#include <doctest/doctest.h>

#include "support/script.hpp"

namespace gridmarket::testing {
namespace {

constexpr Party kAuctioneer{9};
constexpr Address kBidder = broker_of(Party{5});

Bid bid_number(std::uint64_t number) {
  return {.id = ReservationId{number}, .demand = {.estimate = 10s}, .ceiling = Price::unlimited()};
}

/// A round is open with one bid, and two resources of one core have asked 1 and 2.
Script open_auction() {
  auto rules = std::make_shared<Rules>();
  apply_preset(*rules, "metabroker");
  Script market(make_meta_broker({kAuctioneer, kAuctioneer, rules}, standard_catalogue()));
  Listings sellers;
  for (const Party party : {Party{1}, Party{2}}) {
    sellers.push_back(std::make_shared<const Listing>(
        Listing{.party = party, .auctioneers = {kAuctioneer}, .cores = 1}));
  }
  market.tell(kBidder, bid_number(1));
  market.tell({}, Publish{std::make_shared<const Directory>(sellers, Listings{})});
  market.tell(resource_of(Party{1}), Ask{Price::from_credits(1), 1});
  market.tell(resource_of(Party{2}), Ask{Price::from_credits(2), 1});
  return market;
}

}  // namespace

TEST_CASE("the posted price is frozen while a round is open") {
  Script market = open_auction();
  market.tell(resource_of(Party{1}), Ask{Price::from_credits(7), 1});
  market.wait(1s);
  CHECK(market.take<Allot>().at(0).lots.at(0).price == Price::from_credits(1));
}

TEST_CASE("a repeated bid is allotted once, and a retracted one never") {
  Script market = open_auction();
  market.tell(kBidder, bid_number(1));
  market.tell(kBidder, bid_number(2));
  market.tell(kBidder, Retract{ReservationId{2}});
  market.wait(5s);
  const auto allots = market.take<Allot>();
  REQUIRE(allots.size() == 1);
  CHECK(allots[0].lots.size() == 1);
}

TEST_CASE("a lot that a resource refuses goes to the next, and then back to its broker") {
  Script market = open_auction();
  for (const Party seller : {Party{1}, Party{2}}) {
    market.wait(1s);
    const auto allot = market.take<Allot>().at(0);
    CHECK(allot.to == resource_of(seller));
    market.tell(allot.to, Ask{.free_cores = 1, .refused = allot.lots});
  }
  market.wait(1s);
  CHECK(market.take<Unallotted>().at(0).cause == Cause::kBusy);
}

}  // namespace gridmarket::testing
