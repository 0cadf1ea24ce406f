// What a meta-broker knows of its resources: each one's last ask, and each site's summary.
#pragma once

#include <set>

#include "market/policies/selection.hpp"
#include "market/sellers/directory.hpp"
#include "market/sellers/summary.hpp"
#include "protocols/bidding.hpp"

namespace gridmarket {

/// One resource, as last heard of and with the lots that it has been allotted since.
struct Supplier {
  const Listing* listing = nullptr;
  /// The price for the round that is open, and the price that the next will have.
  Price posted;
  Price latest;
  int free_cores = 0;
  PowerReading power;
  /// When one more task could start; kNever until the resource has been heard.
  Time opening = kNever;
  /// It has been asked, and its answer sets the open round's price.
  bool awaited = false;

  std::size_t site = 0;
  SummaryPlace place;
  /// By the `selection` slot, for a second of work. The lowest is preferred.
  double rank = 0;
};

struct OrderBookSite {
  SiteSummary summary;
  /// Of the suppliers with free cores, by rank; and of all that were heard, by opening.
  std::set<std::pair<double, std::size_t>> idle;
  std::set<std::pair<Time, std::size_t>> by_opening;
};

class OrderBook {
 public:
  OrderBook(Party auctioneer, Aggregation aggregation, std::unique_ptr<Selection> selection)
      : auctioneer_(auctioneer), aggregation_(aggregation), selection_(std::move(selection)) {}

  /// Takes a new directory, and keeps what was heard of the resources that are still in it.
  void set_directory(std::shared_ptr<const Directory> directory, Random& random);
  const Directory& directory() const { return *directory_; }

  void await(std::size_t supplier) { suppliers_[supplier].awaited = true; }
  void hear(Party seller, const Ask& ask, Time now, Random& random);
  /// Posts the latest prices, which then stand until the next call.
  void freeze_prices(Random& random);

  /// Counts a task as allotted; with negative cores, as not allotted after all.
  void take(std::size_t supplier, int cores, Duration run, Time now);

  const std::vector<Supplier>& suppliers() const { return suppliers_; }
  const OrderBookSite& site(std::size_t place) const { return sites_[place]; }
  std::int64_t free_cores() const { return free_cores_; }
  /// It is 0 until there are suppliers.
  Price lowest_base_price() const { return lowest_base_price_; }
  /// From the summaries alone.
  std::vector<RankedSite> rank_sites(const Requirement& requirement, int cores) const;

 private:
  void post(std::size_t supplier, Price price, Random& random);
  void set(std::size_t supplier, int free_cores, Time opening);
  void summarize(std::size_t site, const std::vector<std::size_t>& members);

  Party auctioneer_;
  Aggregation aggregation_;
  std::unique_ptr<Selection> selection_;
  std::shared_ptr<const Directory> directory_;
  std::vector<Supplier> suppliers_;
  IdMap<Party, std::size_t> places_;
  std::vector<OrderBookSite> sites_;
  std::vector<const SiteSummary*> summaries_;
  /// The suppliers whose price has changed since prices were last frozen.
  std::set<std::size_t> heard_;
  std::int64_t free_cores_ = 0;
  Price lowest_base_price_;
};

}  // namespace gridmarket
