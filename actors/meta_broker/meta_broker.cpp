#include "actors/meta_broker/meta_broker.hpp"

#include <algorithm>

#include "actors/meta_broker/clearing.hpp"
#include "actors/resource/quota.hpp"
#include "market/shares.hpp"

namespace gridmarket {
namespace {

/// The memory for the bids of all bidders together.
constexpr std::size_t kMostBidBytes = 128 << 20;
/// A double auction looks at this many more bids than there are free cores.
constexpr std::int64_t kBidsPassedOver = 100;
/// An Allot has at most this many lots, so that it fits in a frame.
constexpr std::size_t kLotsPerAllot = 128;
/// Until its first directory comes, a meta-broker subscribes again this often.
constexpr Duration kSubscriptionPatience = 1s;

std::size_t size_of(const Bid& bid) {
  return Quota::size_of(or_blank(bid.spec)) + bid.avoid.size() * sizeof(Party);
}

class MetaBroker final : public Role {
 public:
  MetaBroker(const RoleConfig& config, const Catalogue& catalogue)
      : informant_(information_server_of(config.informant)),
        rules_(config.rules),
        auction_(catalogue.auction.make(rules_->auction, *rules_)),
        one_price_(auction_ && auction_->has_one_price()),
        order_book_(config.party, parse_aggregation(rules_->aggregation),
                    catalogue.selection.make(rules_->selection, *rules_)) {}

  void start(Context& /*context*/) override {}
  void receive(const Message& message, Address from, Context& context) override {
    deliver(*this, message, from, context);
  }

  void on(const Bid& bid, Address broker, Context& context) {
    if (places_.contains({broker.party, bid.id})) {
      context.send(broker, Unallotted{bid.id, bid.job});
    } else {
      add_bid({broker.party, bid}, broker.party, context);
    }
    open_round(context);
  }

  void on(const Retract& retract, Address broker, Context& /*context*/) {
    remove_bid(broker.party, retract.id);
  }

  void on(const Ask& ask, Address resource, Context& context) {
    if (!has_directory_ || order_book_.directory().find(resource.party) == nullptr) {
      return;
    }
    order_book_.hear(resource.party, ask, context.now(), context.random());
    for (Lot lot : ask.refused) {
      lot.tried.push_back(resource.party);
      add_bid(std::move(lot), resource.party, context);
    }
    if (!bids_.empty()) {
      open_round(context);
    }
  }

  void on(const Publish& publish, Address /*server*/, Context& context) {
    new_directory_ = publish.directory;
    if (closes_ != kNever) {
      enlist(context);
    }
  }

  void on(const Timer& /*timer*/, Address /*host*/, Context& context) {
    if (context.now() < closes_) {
      context.wake(closes_, {Alarm::kRound});
      return;
    }
    closes_ = kNever;
    if (!has_directory_ || (close_round(context) && !bids_.empty())) {
      open_round(context);
    }
  }

 private:
  /// The highest bid, then the earliest submitted, then the first to come.
  using Rank = std::tuple<std::int64_t, Time, std::uint64_t>;
  using Bids = std::map<Rank, Lot>;

  struct Place {
    Bids::iterator entry;
    /// The party whose share of memory it takes. That is its sender and not its buyer, since a
    /// resource that hands back a lot could have made it up.
    Party sender = kNobody;
  };

  void add_bid(Lot request, Party sender, Context& context) {
    const Bid& bid = request.bid;
    if (!shares_.has_room_for(sender) || std::ssize(request.tried) >= rules_->quotes) {
      context.send(broker_of(request.buyer), Unallotted{bid.id, bid.job, Cause::kBusy});
    } else if (const auto [place, fresh] = places_.try_emplace({request.buyer, bid.id}); fresh) {
      // A bid of no more than any seller's base price is as good as none.
      const bool outbids = auction_ && bid.demand.bid > order_book_.lowest_base_price();
      const Rank rank{outbids ? -bid.demand.bid.millionths : 0, bid.submitted, ++arrivals_};
      shares_.take(sender, size_of(bid));
      place->second = {bids_.emplace(rank, std::move(request)).first, sender};
    }
  }

  Lot remove_bid(Party buyer, ReservationId id) {
    const auto place = places_.extract({buyer, id});
    if (!place) {
      return {};
    }
    Lot lot = std::move(bids_.extract(place.mapped().entry).mapped());
    shares_.release(place.mapped().sender, size_of(lot.bid));
    return lot;
  }

  void open_round(Context& context) {
    if (closes_ != kNever) {
      return;
    }
    // A round takes some time even with no window, so that one that must be repeated lets time
    // pass.
    closes_ = context.now() + std::max<Duration>(rules_->auction_window, 1ms);
    context.wake(closes_, {Alarm::kRound});
    enlist(context);
    order_book_.freeze_prices(context.random());
  }

  /// Asks the resources that are not known to be reporting, and keeps the round open for them.
  void enlist(Context& context) {
    const Time now = context.now();
    const bool renewing = now >= renewal_;
    if (renewing) {
      renewal_ = later_by(now, rules_->leases(1));
    }
    if (renewing ||
        (!has_directory_ && !new_directory_ && now >= subscribed_ + kSubscriptionPatience)) {
      subscribed_ = now;
      context.send(informant_, Subscribe{});
    }
    if (new_directory_) {
      order_book_.set_directory(std::exchange(new_directory_, nullptr), context.random());
      has_directory_ = true;
    }
    for (std::size_t place = 0; place < order_book_.suppliers().size(); ++place) {
      const Supplier& supplier = order_book_.suppliers()[place];
      if (renewing || supplier.opening == kNever) {
        order_book_.await(place);
        context.send(resource_of(supplier.listing->party), Enlist{});
        closes_ = std::max(closes_, now + 2 * supplier.listing->latency + 1us);
      }
    }
  }

  /// Returns whether any bid has left the book.
  bool close_round(Context& context) {
    const std::int64_t most = one_price_ ? order_book_.free_cores() + kBidsPassedOver : INT64_MAX;
    std::vector<const Lot*> requests;
    for (auto entry = bids_.begin(); entry != bids_.end() && std::ssize(requests) < most; ++entry) {
      requests.push_back(&entry->second);
    }
    const AuctionRound round{requests, !one_price_, context.now()};
    const std::vector<Assignment> assignments = assign_round(round, order_book_);
    const Sales sales = one_price_
                            ? clear_at_one_price(*auction_, round, assignments, order_book_)
                            : clear_by_resource(auction_.get(), round, assignments, order_book_);
    const std::size_t standing = bids_.size();
    for (const auto& [supplier, sold] : sales) {
      allot(order_book_.suppliers()[supplier], sold, requests, context);
    }
    for (std::size_t place = 0; place < requests.size(); ++place) {
      if (const Cause refusal = assignments[place].refusal; refusal != Cause::kNone) {
        const Lot request = remove_bid(requests[place]->buyer, requests[place]->bid.id);
        context.send(broker_of(request.buyer),
                     Unallotted{request.bid.id, request.bid.job, refusal});
      }
    }
    return bids_.size() < standing;
  }

  void allot(const Supplier& supplier, const std::vector<Sale>& sales,
             const std::vector<const Lot*>& requests, Context& context) {
    Allot allot;
    for (const Sale& sale : sales) {
      const Lot& request = *requests[sale.request];
      Lot& lot = allot.lots.emplace_back(remove_bid(request.buyer, request.bid.id));
      lot.posted = supplier.posted;
      lot.price = sale.price;
      if (allot.lots.size() == kLotsPerAllot || &sale == &sales.back()) {
        context.send(resource_of(supplier.listing->party), std::exchange(allot, {}));
      }
    }
  }

  Address informant_;
  std::shared_ptr<const Rules> rules_;
  /// Null where requests are served as they came.
  std::unique_ptr<Auction> auction_;
  bool one_price_;
  OrderBook order_book_;
  /// A directory that the order book has yet to take in.
  std::shared_ptr<const Directory> new_directory_;
  bool has_directory_ = false;
  Time subscribed_;
  Time renewal_ = Time::min();

  Bids bids_;
  std::map<std::pair<Party, ReservationId>, Place> places_;
  Shares shares_{kMostBidBytes};
  std::uint64_t arrivals_ = 0;
  Time closes_ = kNever;
};

}  // namespace

std::unique_ptr<Role> make_meta_broker(const RoleConfig& config, const Catalogue& catalogue) {
  return std::make_unique<MetaBroker>(config, catalogue);
}

}  // namespace gridmarket
