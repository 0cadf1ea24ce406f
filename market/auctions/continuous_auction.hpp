// The `continuous` auction.
#pragma once

#include "market/auctions/auction.hpp"

namespace gridmarket {

/// A continuous double auction, in which the asks are the posted prices of free cores. A bid and an
/// ask trade as soon as they cross, at the price of the one that was there first.
class ContinuousAuction final : public Auction {
 public:
  Price price(const AuctionWin& win) const override { return win.waited ? win.bid : win.posted; }
  bool needs_rounds() const override { return false; }
};

}  // namespace gridmarket
