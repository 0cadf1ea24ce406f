#include "market/auctions/auction.hpp"

#include "market/auctions/auction_book.hpp"

namespace gridmarket {

AuctionResult Auction::clear(std::span<const AuctionBid> bids,
                             std::span<const AuctionAsk> asks) const {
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

    const auto stated = [&](std::size_t at) {
      return at < bids.size() ? bids[book.bids()[at].position].price.value_or(ask.price)
                              : ask.price;
    };
    const Price rival = std::clamp(stated(place + 1), ask.price, stated(place));
    result.awards.push_back({bid.position, ask.position,
                             charge({stated(place), rival, ask.price, queueing}), queueing});
  }
  return result;
}

}  // namespace gridmarket
