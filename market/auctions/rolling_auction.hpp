// The `rolling` auction.
#pragma once

#include <cmath>

#include "market/auctions/auction.hpp"

namespace gridmarket {

/// A second-price auction whenever cores fall free, in which a bid counts for less while its task
/// can afford to wait. In overload the price then settles where the work bid above it fills the
/// cores, and that work runs shortly before its latest start.
class RollingAuction final : public Auction {
 public:
  Price price(const AuctionWin& win) const override { return win.rival; }
  bool needs_rounds() const override { return false; }
  double weight(double slack) const override {
    return std::max(std::exp(-slack / kSlackScale), kLeastWeight);
  }

 private:
  /// In lengths of the task.
  static constexpr double kSlackScale = 0.15;
  /// So urgency never outweighs a bid that is five times as high.
  static constexpr double kLeastWeight = 0.2;
};

}  // namespace gridmarket
