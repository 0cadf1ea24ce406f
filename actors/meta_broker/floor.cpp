#include "actors/meta_broker/floor.hpp"

#include <algorithm>
#include <map>

namespace gridmarket {

void Floor::survey(std::shared_ptr<const Directory> directory, Random& random) {
  const std::vector<Pitch> former = std::exchange(pitches_, {});
  const auto former_places = std::exchange(places_, {});
  directory_ = std::move(directory);
  std::map<std::string_view, std::vector<std::size_t>> members;
  for (const auto& listing : directory_->present()) {
    if (listing->cores > 0 && listing->auctioned_by(auctioneer_)) {
      members[listing->site].push_back(pitches_.size());
      places_[listing->party] = pitches_.size();
      pitches_.push_back({listing.get()});
    }
  }
  sites_.assign(members.size(), {});
  summaries_.clear();
  heard_.clear();
  free_cores_ = 0;
  for (const auto& site : members) {
    summarize(summaries_.size(), site.second);
  }
  for (std::size_t place = 0; place < pitches_.size(); ++place) {
    if (const std::size_t* known = find_in(former_places, pitches_[place].listing->party)) {
      const Pitch& old = former[*known];
      pitches_[place].latest = old.latest;
      pitches_[place].power = old.power;
      pitches_[place].awaited = old.awaited;
      heard_.insert(place);
      set(place, old.free_cores, old.opening);
      post(place, old.posted, random);
    }
  }
}

void Floor::hear(Party seller, const Ask& ask, Time now, Random& random) {
  const std::size_t* place = find_in(places_, seller);
  if (place == nullptr) {
    return;
  }
  Pitch& pitch = pitches_[*place];
  const bool first = pitch.opening == kNever;
  pitch.latest = ask.price;
  pitch.power = ask.power;
  set(*place, std::min(ask.free_cores, pitch.listing->cores),
      now + std::min(ask.wait, kBookingHorizon));
  const bool sets_price = std::exchange(pitch.awaited, false) || first;
  post(*place, sets_price ? ask.price : pitch.posted, random);
  if (pitch.latest != pitch.posted) {
    heard_.insert(*place);
  }
}

void Floor::freeze_prices(Random& random) {
  for (const std::size_t place : std::exchange(heard_, {})) {
    post(place, pitches_[place].latest, random);
  }
}

void Floor::take(std::size_t place, int cores, Duration run, Time now) {
  const Pitch& pitch = pitches_[place];
  const int left = std::max(pitch.free_cores - cores, 0);
  const double share = left > 0 ? 0 : static_cast<double>(cores) / pitch.listing->cores;
  const Duration longer = from_seconds(share * to_seconds(std::min(run, kBookingHorizon)));
  set(place, left,
      cores < 0 ? now : std::min(std::max(pitch.opening, now) + longer, now + kBookingHorizon));
}

std::vector<RankedSite> Floor::rank_sites(const Requirement& requirement, int cores) const {
  return gridmarket::rank_sites(summaries_, requirement, cores);
}

void Floor::post(std::size_t place, Price price, Random& random) {
  Pitch& pitch = pitches_[place];
  const Listing& listing = *pitch.listing;
  const double load = 1 - static_cast<double>(pitch.free_cores) / listing.cores;
  const Time finish = Time{} + at_speed(1s, listing.speed);
  const double rank = selection_->rank({listing, price, load, finish, pitch.power, Time{}}, random);
  pitch.posted = price;
  auto& idle = sites_[pitch.site].idle;
  if (rank != pitch.rank && idle.erase({pitch.rank, place}) > 0) {
    idle.emplace(rank, place);
  }
  pitch.rank = rank;
}

void Floor::set(std::size_t place, int free_cores, Time opening) {
  Pitch& pitch = pitches_[place];
  FloorSite& site = sites_[pitch.site];
  if (free_cores > 0 && pitch.free_cores == 0) {
    site.idle.emplace(pitch.rank, place);
  } else if (free_cores == 0 && pitch.free_cores > 0) {
    site.idle.erase({pitch.rank, place});
  }
  const int change = free_cores - std::exchange(pitch.free_cores, free_cores);
  free_cores_ += change;
  site.summary.at(pitch.place).free_cores += change;

  if (auto entry = site.by_opening.extract({pitch.opening, place})) {
    entry.value().first = opening;
    site.by_opening.insert(std::move(entry));
  } else if (opening != kNever) {
    site.by_opening.emplace(opening, place);
  }
  pitch.opening = opening;
}

void Floor::summarize(std::size_t site, const std::vector<std::size_t>& members) {
  std::vector<SummarizedResource> resources;
  resources.reserve(members.size());
  for (const std::size_t member : members) {
    const Listing& listing = *pitches_[member].listing;
    resources.push_back({&listing.attributes, listing.cores});
  }
  std::vector<SummaryPlace> places;
  sites_[site].summary = summarize_site(resources, aggregation_, &places);
  summaries_.push_back(&sites_[site].summary);
  for (std::size_t i = 0; i < members.size(); ++i) {
    pitches_[members[i]].site = site;
    pitches_[members[i]].place = places[i];
  }
}

}  // namespace gridmarket
