// The `first-price` and `second-price` auctions.
#pragma once

#include "market/auctions/auction.hpp"

namespace gridmarket {

class FirstPriceAuction final : public Auction {
 public:
  Price price(const AuctionWin& win) const override { return win.bid; }
};

class SecondPriceAuction final : public Auction {
 public:
  Price price(const AuctionWin& win) const override { return win.rival; }
};

}  // namespace gridmarket
