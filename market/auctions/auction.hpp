// The values of the `auction` slot: who gets contested cores, in what order, and at what price.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "market/values/money.hpp"

namespace gridmarket {

struct AuctionBid {
  /// The most that the buyer will pay. Absent, it is whatever is posted.
  std::optional<Price> price;
  int cores = 1;
};

struct AuctionAsk {
  /// As it stood when the round opened.
  Price posted;
  int free_cores = 0;
};

struct AuctionAward {
  /// Positions among the round's bids and asks.
  std::size_t bid = 0;
  std::size_t ask = 0;
  /// The seller keeps the posted price, and passes the rest to the auctioneer.
  Price price;
  /// It lost the cores that are free now, and is owed a reservation.
  bool waits = false;
};

/// Every bid is in just one list, and each list is by descending bid, with ties to the earliest.
struct AuctionResult {
  std::vector<AuctionAward> awards;
  /// Found no trade in a `double` auction, and may bid again in the next round.
  std::vector<std::size_t> deferred;
  /// Below every posted price.
  std::vector<std::size_t> refused;
};

/// All that the price of one winning bid depends on.
struct AuctionWin {
  Price bid;
  /// The best bid that it beat, or the posted price if that is higher. It is at most `bid`.
  Price rival;
  Price posted;
  /// It found no free cores when it came.
  bool waited = false;
};

/// An auction is held in rounds at a meta-broker, or by a seller among the tasks that wait for it.
class Auction {
 public:
  virtual ~Auction() = default;

  /// What the winner pays. The caller keeps that between the posted price and the bid.
  virtual Price price(const AuctionWin& win) const = 0;

  /// Whether, under late binding, tasks that bid go to the rounds too.
  virtual bool needs_rounds() const { return true; }

  // In rounds.

  /// Whether a round has one price for all resources, and sells only the cores that are free now.
  /// Otherwise each resource's bidders compete among themselves, and the losers get in line.
  virtual bool has_one_price() const { return false; }
  /// Clears one round. `bids` are in order of arrival, and any of `asks` could serve each. By
  /// default it sells the free cores, and then each place in line, to the highest bid that is left.
  virtual AuctionResult clear(std::span<const AuctionBid> bids,
                              std::span<const AuctionAsk> asks) const;

  // At a seller.

  /// The share of a bid that counts, for a task that can wait `slack` times its own length. That
  /// is infinite without a deadline. The share is above 0, and must not rise with the slack.
  virtual double weight(double /*slack*/) const { return 1; }
  /// Whether a running task is evicted once the price has passed its bid.
  virtual bool preempts() const { return false; }

  /// `price`, within its bounds.
  Price charge(const AuctionWin& win) const {
    return std::max(std::min(price(win), win.bid), win.posted);
  }
};

}  // namespace gridmarket
