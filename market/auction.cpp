#include "market/auction.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "market/input_error.hpp"

namespace gridmarket {
namespace {

/// A round's bids from the highest down, and its asks from the cheapest up.
class AuctionBook {
 public:
  struct Entry {
    std::size_t position;
    Price price;
    int cores;
  };

  AuctionBook(std::span<const AuctionBid> bids, std::span<const AuctionAsk> asks) {
    for (const AuctionAsk& ask : asks) {
      asks_.push_back({asks_.size(), ask.posted, ask.free_cores});
    }
    std::ranges::stable_sort(asks_, {}, &Entry::price);
    const Price dearest = asks_.empty() ? Price{} : asks_.back().price;
    for (const AuctionBid& bid : bids) {
      bids_.push_back({bids_.size(), bid.price.value_or(dearest), bid.cores});
    }
    std::ranges::stable_sort(bids_, std::greater{}, &Entry::price);
  }

  const std::vector<Entry>& bids() const { return bids_; }
  bool too_low(const Entry& bid) const { return asks_.empty() || bid.price < cheapest().price; }
  const Entry& cheapest() const { return asks_.front(); }

  /// Takes the bid's cores from the cheapest ask that has them at its price; null if none does.
  const Entry* take_cores(const Entry& bid) {
    while (sold_out_ < asks_.size() && asks_[sold_out_].cores <= 0) {
      ++sold_out_;
    }
    for (std::size_t i = sold_out_; i < asks_.size() && asks_[i].price <= bid.price; ++i) {
      if (asks_[i].cores >= bid.cores) {
        asks_[i].cores -= bid.cores;
        return &asks_[i];
      }
    }
    return nullptr;
  }

 private:
  std::vector<Entry> bids_;
  std::vector<Entry> asks_;
  std::size_t sold_out_ = 0;
};

/// Sealed bids, where each buyer pays its own bid or, by the second price, the one that follows.
class SealedAuction final : public Auction {
 public:
  explicit SealedAuction(std::size_t places_down) : places_down_(places_down) {}

  AuctionResult clear(std::span<const AuctionBid> bids,
                      std::span<const AuctionAsk> asks) const override {
    AuctionBook book(bids, asks);
    AuctionResult result;
    bool queueing = false;
    for (std::size_t place = 0; place < bids.size(); ++place) {
      const AuctionBook::Entry& bid = book.bids()[place];
      if (book.too_low(bid)) {
        result.refused.push_back(bid.position);
        continue;
      }
      // Once one waits, all below it do: a narrow low bid must not pass a wide high one.
      const AuctionBook::Entry* seller = queueing ? nullptr : book.take_cores(bid);
      queueing = seller == nullptr;
      const AuctionBook::Entry& ask = queueing ? book.cheapest() : *seller;

      Price price = ask.price;
      if (bids[bid.position].price && place + places_down_ < bids.size()) {
        const std::size_t setter = book.bids()[place + places_down_].position;
        price = std::max(price, bids[setter].price.value_or(price));
      }
      result.awards.push_back({bid.position, ask.position, price, queueing});
    }
    return result;
  }

 private:
  std::size_t places_down_;
};

/// One price for the round, midway between its last matched bid and ask.
class DoubleAuction final : public Auction {
 public:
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
      award.price = {std::midpoint(last_ask.millionths, last_bid.millionths)};
    }
    return result;
  }
};

}  // namespace

std::unique_ptr<Auction> make_auction(std::string_view name) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"none", "first-price", "second-price", "double"});
  if (name == "first-price" || name == "second-price") {
    return std::make_unique<SealedAuction>(name == "first-price" ? 0 : 1);
  }
  if (name == "double") {
    return std::make_unique<DoubleAuction>();
  }
  if (name != "none") {
    throw unknown("auction", name, kNames);
  }
  return nullptr;
}

}  // namespace gridmarket
