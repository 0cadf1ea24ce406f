// The `double` auction.
#pragma once

#include <numeric>

#include "market/auctions/auction_book.hpp"

namespace gridmarket {

/// One price for the round, midway between its last matched bid and ask.
class DoubleAuction final : public Auction {
 public:
  Price price(const AuctionWin& win) const override {
    return {std::midpoint(win.posted.millionths, win.bid.millionths)};
  }

  bool has_one_price() const override { return true; }

  AuctionResult clear(std::span<const AuctionBid> bids,
                      std::span<const AuctionAsk> asks) const override {
    AuctionBook book(bids, asks);
    AuctionResult result;
    Price last_bid;
    Price last_ask;
    for (const AuctionBook::Entry& bid : book.bids()) {
      // A bid under an ask already matched would leave no price that suits everyone.
      const AuctionBook::Entry* ask = bid.price < last_ask ? nullptr : book.take_cores(bid);
      if (ask == nullptr) {
        (book.too_low(bid) ? result.refused : result.deferred).push_back(bid.position);
        continue;
      }
      result.awards.push_back({.bid = bid.position, .ask = ask->position});
      last_bid = bid.price;
      last_ask = std::max(last_ask, ask->price);
    }
    const auto bidless = [&](const AuctionAward& award) { return !bids[award.bid].price; };
    if (std::ranges::any_of(result.awards, bidless)) {
      // Such a buyer bids only what is posted by the sellers who trade.
      last_bid = last_ask;
    }
    for (AuctionAward& award : result.awards) {
      award.price = price({.bid = last_bid, .posted = last_ask});
    }
    return result;
  }
};

}  // namespace gridmarket
