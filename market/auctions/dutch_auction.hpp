// The `dutch` auction.
#pragma once

#include "market/auctions/auction.hpp"

namespace gridmarket {

/// The price falls towards the posted one in steps, until a bidder takes it. Bidders leave their
/// limits with the auctioneer, so this takes no time.
class DutchAuction final : public Auction {
 public:
  explicit DutchAuction(Price step) : step_(step) {}

  Price price(const AuctionWin& win) const override {
    return {win.bid.millionths - (win.bid.millionths - win.posted.millionths) % step_.millionths};
  }

 private:
  Price step_;
};

}  // namespace gridmarket
