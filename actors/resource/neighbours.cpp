#include "actors/resource/neighbours.hpp"

#include <algorithm>

#include "market/matching/neighbourhood.hpp"

namespace gridmarket {
namespace {

constexpr std::size_t kRivalsWatched = 16;

/// A watch is renewed once a lease, and in any case well before it lapses.
Duration watch_renewal_period(const Rules& rules) {
  const Duration half_life = kPeriodsPerWatch / 2 * rules.keep_alive;
  return half_life > Duration{} ? std::min(half_life, rules.leases(1)) : rules.leases(1);
}

}  // namespace

Neighbours::Neighbours(const RoleConfig& config, const Capacity& capacity)
    : capacity_(capacity),
      neighbourhood_(capacity.admission->neighbourhood()),
      rivals_wanted_(capacity.tariff.pricing().watches_rivals() ? kRivalsWatched : 0),
      server_(information_server_of(config.informant)),
      period_(watch_renewal_period(*config.rules)),
      renewal_((neighbourhood_ != nullptr || rivals_wanted_ > 0) && capacity.listing->cores > 0
                   ? Time::min()
                   : kNever) {}

void Neighbours::on(const Publish& publish, Address /*server*/, Context& context) {
  if ((neighbourhood_ == nullptr && rivals_wanted_ == 0) || publish.directory == directory_) {
    return;
  }
  directory_ = publish.directory;
  const std::vector<Party> former = watched();
  if (neighbourhood_ != nullptr) {
    neighbourhood_->gather(*capacity_.listing, *directory_);
  }
  choose_rivals();
  const std::vector<Party> present = watched();
  for (const Party party : former) {
    if (std::ranges::count(present, party) == 0) {
      context.send(resource_of(party), Unwatch{});
    }
  }
  for (const Party party : present) {
    if (std::ranges::count(former, party) == 0) {
      context.send(resource_of(party), Watch{});
    }
  }
}

void Neighbours::on(const Report& report, Address resource, Context& context) {
  if (neighbourhood_ != nullptr) {
    const NodeState& state = report.state;
    neighbourhood_->hear(resource.party, {std::min(state.taken, context.now()),
                                          std::max(0.0, state.load), state.backlog});
  }
  if (const auto rival = rivals_.find(resource.party); rival != rivals_.end()) {
    if (report.state.load > rival->second.load) {
      capacity_.tariff.pricing().note_rival_sale(report.state.last_sale);
    }
    rival->second = {report.state.price, report.state.load};
    tell_rival_prices();
  }
}

void Neighbours::renew(Context& context) {
  renewal_ = context.now() + period_;
  context.send(server_, Subscribe{});
  for (const Party party : watched()) {
    context.send(resource_of(party), Watch{});
  }
}

std::vector<Party> Neighbours::watched() const {
  std::vector<Party> parties;
  if (neighbourhood_ != nullptr) {
    parties = neighbourhood_->neighbours();
  }
  for (const auto& [party, rival] : rivals_) {
    if (!among(parties, party)) {
      parties.push_back(party);
    }
  }
  return parties;
}

/// The sellers that follow this one in the directory, so that none has more watchers than another.
void Neighbours::choose_rivals() {
  const Listings& sellers = directory_->present();
  const std::map<Party, Rival> former = std::exchange(rivals_, {});
  const Party own = capacity_.listing->party;
  const std::size_t first = std::ranges::find(sellers, own, &Listing::party) - sellers.begin();
  for (std::size_t step = 0; step < sellers.size() && rivals_.size() < rivals_wanted_; ++step) {
    const Listing& seller = *sellers[(first + step) % sellers.size()];
    if (seller.party != own && seller.cores > 0) {
      const auto known = former.find(seller.party);
      rivals_[seller.party] = known != former.end() ? known->second : Rival{seller.base_price};
    }
  }
  tell_rival_prices();
}

void Neighbours::tell_rival_prices() const {
  Price lowest = Price::unlimited();
  Price mean;
  for (const auto& [party, rival] : rivals_) {
    lowest = std::min(lowest, rival.price);
    mean.millionths += rival.price.millionths / std::ssize(rivals_);
  }
  capacity_.tariff.pricing().note_rivals(
      rivals_.empty() ? std::nullopt : std::optional(RivalPrices{lowest, mean}));
}

}  // namespace gridmarket
