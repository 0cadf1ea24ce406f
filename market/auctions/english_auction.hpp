// The `english` auction.
#pragma once

#include "market/auctions/auction.hpp"

namespace gridmarket {

/// The price rises from the posted one in steps, until only one bidder is left. Bidders leave their
/// limits with the auctioneer, so this takes no time.
class EnglishAuction final : public Auction {
 public:
  explicit EnglishAuction(Price step) : step_(step) {}

  Price price(const AuctionWin& win) const override {
    const std::int64_t rise = win.rival.millionths - win.posted.millionths;
    const std::int64_t to_next_step = rise == 0 ? 0 : step_.millionths - rise % step_.millionths;
    return {win.rival.millionths +
            std::min(to_next_step, win.bid.millionths - win.rival.millionths)};
  }

 private:
  Price step_;
};

}  // namespace gridmarket
