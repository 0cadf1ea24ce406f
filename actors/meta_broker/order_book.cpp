#include "actors/meta_broker/order_book.hpp"

#include <algorithm>
#include <map>

namespace gridmarket {

void OrderBook::set_directory(std::shared_ptr<const Directory> directory, Random& random) {
  const std::vector<Supplier> former = std::exchange(suppliers_, {});
  const auto former_places = std::exchange(places_, {});
  directory_ = std::move(directory);
  std::map<std::string_view, std::vector<std::size_t>> members;
  for (const auto& listing : directory_->present()) {
    if (listing->cores > 0 && listing->auctioned_by(auctioneer_)) {
      lowest_base_price_ = suppliers_.empty() ? listing->base_price
                                              : std::min(lowest_base_price_, listing->base_price);
      members[listing->site].push_back(suppliers_.size());
      places_[listing->party] = suppliers_.size();
      suppliers_.push_back({listing.get()});
    }
  }
  sites_.assign(members.size(), {});
  summaries_.clear();
  heard_.clear();
  free_cores_ = 0;
  for (const auto& site : members) {
    summarize(summaries_.size(), site.second);
  }
  for (std::size_t place = 0; place < suppliers_.size(); ++place) {
    if (const std::size_t* known = find_in(former_places, suppliers_[place].listing->party)) {
      const Supplier& old = former[*known];
      suppliers_[place].latest = old.latest;
      suppliers_[place].power = old.power;
      suppliers_[place].awaited = old.awaited;
      heard_.insert(place);
      set(place, old.free_cores, old.opening);
      post(place, old.posted, random);
    }
  }
}

void OrderBook::hear(Party seller, const Ask& ask, Time now, Random& random) {
  const std::size_t* place = find_in(places_, seller);
  if (place == nullptr) {
    return;
  }
  Supplier& supplier = suppliers_[*place];
  const bool first = supplier.opening == kNever;
  supplier.latest = ask.price;
  supplier.power = ask.power;
  set(*place, std::min(ask.free_cores, supplier.listing->cores),
      now + std::min(ask.wait, kBookingHorizon));
  const bool sets_price = std::exchange(supplier.awaited, false) || first;
  post(*place, sets_price ? ask.price : supplier.posted, random);
  if (supplier.latest != supplier.posted) {
    heard_.insert(*place);
  }
}

void OrderBook::freeze_prices(Random& random) {
  for (const std::size_t place : std::exchange(heard_, {})) {
    post(place, suppliers_[place].latest, random);
  }
}

void OrderBook::take(std::size_t place, int cores, Duration run, Time now) {
  const Supplier& supplier = suppliers_[place];
  const int left = std::max(supplier.free_cores - cores, 0);
  const double share = left > 0 ? 0 : static_cast<double>(cores) / supplier.listing->cores;
  const Duration longer = from_seconds(share * to_seconds(std::min(run, kBookingHorizon)));
  set(place, left,
      cores < 0 ? now : std::min(std::max(supplier.opening, now) + longer, now + kBookingHorizon));
}

std::vector<RankedSite> OrderBook::rank_sites(const Requirement& requirement, int cores) const {
  return gridmarket::rank_sites(summaries_, requirement, cores);
}

void OrderBook::post(std::size_t place, Price price, Random& random) {
  Supplier& supplier = suppliers_[place];
  const Listing& listing = *supplier.listing;
  const double load = 1 - static_cast<double>(supplier.free_cores) / listing.cores;
  const Time finish = Time{} + at_speed(1s, listing.speed);
  const double rank =
      selection_->rank({listing, price, load, finish, supplier.power, Time{}}, random);
  supplier.posted = price;
  auto& idle = sites_[supplier.site].idle;
  if (rank != supplier.rank && idle.erase({supplier.rank, place}) > 0) {
    idle.emplace(rank, place);
  }
  supplier.rank = rank;
}

void OrderBook::set(std::size_t place, int free_cores, Time opening) {
  Supplier& supplier = suppliers_[place];
  OrderBookSite& site = sites_[supplier.site];
  if (free_cores > 0 && supplier.free_cores == 0) {
    site.idle.emplace(supplier.rank, place);
  } else if (free_cores == 0 && supplier.free_cores > 0) {
    site.idle.erase({supplier.rank, place});
  }
  const int change = free_cores - std::exchange(supplier.free_cores, free_cores);
  free_cores_ += change;
  site.summary.at(supplier.place).free_cores += change;

  if (auto entry = site.by_opening.extract({supplier.opening, place})) {
    entry.value().first = opening;
    site.by_opening.insert(std::move(entry));
  } else if (opening != kNever) {
    site.by_opening.emplace(opening, place);
  }
  supplier.opening = opening;
}

void OrderBook::summarize(std::size_t site, const std::vector<std::size_t>& members) {
  std::vector<SummarizedResource> resources;
  resources.reserve(members.size());
  for (const std::size_t member : members) {
    const Listing& listing = *suppliers_[member].listing;
    resources.push_back({&listing.attributes, listing.cores});
  }
  std::vector<SummaryPlace> places;
  sites_[site].summary = summarize_site(resources, aggregation_, &places);
  summaries_.push_back(&sites_[site].summary);
  for (std::size_t i = 0; i < members.size(); ++i) {
    suppliers_[members[i]].site = site;
    suppliers_[members[i]].place = places[i];
  }
}

}  // namespace gridmarket
