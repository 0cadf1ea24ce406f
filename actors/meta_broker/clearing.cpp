#include "actors/meta_broker/clearing.hpp"

#include <algorithm>

namespace gridmarket {
namespace {

/// Only this many of the highest bids that found no place can set a price.
constexpr std::size_t kMostLosers = 100;

/// A bid is below the posted price only at a resource that is free to its buyer.
std::optional<Price> stated_bid(const Lot& request, const Supplier& supplier) {
  const Price bid = request.bid.demand.bid;
  return bid > Price{} ? std::optional(std::max(bid, supplier.posted)) : std::nullopt;
}

}  // namespace

Sales clear_by_resource(const Auction* auction, const AuctionRound& round,
                        std::span<const Assignment> assignments, const OrderBook& order_book) {
  Sales sales;
  std::vector<const Lot*> losers;
  for (std::size_t request = 0; request < assignments.size(); ++request) {
    if (const Assignment& assignment = assignments[request]; assignment.refusal == Cause::kNone) {
      sales[assignment.supplier].push_back(
          {request, order_book.suppliers()[assignment.supplier].posted});
    } else if (assignment.refusal == Cause::kBusy && losers.size() < kMostLosers) {
      losers.push_back(round.requests[request]);
    }
  }
  std::vector<AuctionBid> bids;
  for (auto& [place, rivals] : sales) {
    if (auction == nullptr || round.requests[rivals.front().request]->bid.demand.bid == Price{}) {
      continue;
    }
    const Supplier& supplier = order_book.suppliers()[place];
    AuctionAsk ask{supplier.posted};
    bids.clear();
    for (const Sale& rival : rivals) {
      const Assignment& assignment = assignments[rival.request];
      bids.push_back({stated_bid(*round.requests[rival.request], supplier), assignment.cores});
      ask.free_cores += assignment.waits ? 0 : assignment.cores;
    }
    // A bid that could have run here at once, but cannot wait in line, has lost to these.
    for (const Lot* loser : losers) {
      if (unsuitable(*loser, supplier, round.now) == Cause::kNone) {
        bids.push_back({stated_bid(*loser, supplier), 0});
      }
    }
    std::vector<Sale> cleared;
    for (const AuctionAward& award : auction->clear(bids, {&ask, 1}).awards) {
      if (award.bid < rivals.size()) {
        cleared.push_back({rivals[award.bid].request, award.price});
      }
    }
    rivals = std::move(cleared);
  }
  return sales;
}

Sales clear_at_one_price(const Auction& auction, const AuctionRound& round,
                         std::span<const Assignment> assignments, OrderBook& order_book) {
  std::vector<std::size_t> traders;
  std::vector<AuctionBid> bids;
  std::vector<AuctionAsk> asks;
  Price lowest_limit = Price::unlimited();
  Price highest_ask;
  for (std::size_t place = 0; place < assignments.size(); ++place) {
    const Assignment& assignment = assignments[place];
    if (assignment.refusal != Cause::kNone || assignment.waits) {
      continue;
    }
    const Lot& request = *round.requests[place];
    const Supplier& supplier = order_book.suppliers()[assignment.supplier];
    const Price limit = std::min(lowest_limit, std::max(request.bid.ceiling, supplier.posted));
    if (std::max(highest_ask, supplier.posted) > limit) {
      order_book.take(assignment.supplier, -assignment.cores, {}, round.now);
      continue;
    }
    lowest_limit = limit;
    highest_ask = std::max(highest_ask, supplier.posted);
    // Each request already has its resource, so the auction need only find the price.
    traders.push_back(place);
    bids.push_back({stated_bid(request, supplier)});
    asks.push_back({supplier.posted, 1});
  }
  Sales sales;
  for (const AuctionAward& award : auction.clear(bids, asks).awards) {
    const std::size_t request = traders[award.bid];
    sales[assignments[request].supplier].push_back({request, award.price});
  }
  return sales;
}

}  // namespace gridmarket
