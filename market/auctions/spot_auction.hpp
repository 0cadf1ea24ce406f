// The `spot` auction.
#pragma once

#include "market/auctions/auction.hpp"

namespace gridmarket {

/// The highest bids hold the cores, even if others have started on them.
class SpotAuction final : public Auction {
 public:
  Price price(const AuctionWin& win) const override { return win.rival; }
  bool needs_rounds() const override { return false; }
  bool preempts() const override { return true; }
};

}  // namespace gridmarket
