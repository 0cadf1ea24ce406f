#include "actors/information/gossip/roll.hpp"

#include <algorithm>

namespace gridmarket {
namespace {

constexpr Party kPastAllParties{std::uint64_t{1} << kPartyBits};

/// Strangers and the banned count for nothing, so that rolls agree whichever a party is.
std::uint64_t fingerprint(Party party, const Rumour& rumour) {
  if (!rumour.listing) {
    return 0;
  }
  const std::uint64_t version = IdHash::mix(IdHash{}(party) + rumour.listing->version);
  return IdHash::mix(IdHash::mix(version + static_cast<std::uint64_t>(rumour.state)));
}

}  // namespace

Roll::Roll(std::shared_ptr<const Directory> founders)
    : founders_(founders ? std::move(founders) : std::make_shared<const Directory>()),
      size_(founders_->present().size()) {}

Rumour Roll::find(Party party) const {
  if (const auto change = changes_.find(party); change != changes_.end()) {
    return change->second;
  }
  if (const Listing* founder = founders_->find(party)) {
    return {{founders_, founder}, PeerState::kAlive};
  }
  return {nullptr, PeerState::kGone};
}

void Roll::enter(const Rumour& rumour) {
  replace(rumour.listing->party, rumour);
}

void Roll::ban(Party party) {
  replace(party, {nullptr, PeerState::kBanned});
}

void Roll::replace(Party party, const Rumour& rumour) {
  const Rumour old = find(party);
  size_ += rumour.listing ? 1 : 0;
  size_ -= old.listing ? 1 : 0;
  const std::uint64_t change = fingerprint(party, old) ^ fingerprint(party, rumour);
  parts_[IdHash{}(party) % kParts] ^= change;
  digest_ ^= change;
  changes_[party] = rumour;
}

Party Roll::above(Party party) const {
  const Listings& founders = founders_->present();
  const auto founder = std::ranges::upper_bound(founders, party, {}, &Listing::party);
  const auto change = changes_.upper_bound(party);
  const Party nearest = std::min(founder == founders.end() ? kPastAllParties : (*founder)->party,
                                 change == changes_.end() ? kPastAllParties : change->first);
  return nearest == kPastAllParties ? kNobody : nearest;
}

Party Roll::below(Party party) const {
  const Listings& founders = founders_->present();
  const auto founder = std::ranges::lower_bound(founders, party, {}, &Listing::party);
  const auto change = changes_.lower_bound(party);
  return std::max(founder == founders.begin() ? kNobody : (*std::prev(founder))->party,
                  change == changes_.begin() ? kNobody : std::prev(change)->first);
}

Party Roll::after(Party party) const {
  for (const Party start : {party, kNobody}) {
    for (Party next = above(start); next != kNobody; next = above(next)) {
      if (present(next)) {
        return next;
      }
    }
  }
  return kNobody;
}

Party Roll::before(Party party) const {
  for (const Party start : {party, kPastAllParties}) {
    for (Party next = below(start); next != kNobody; next = below(next)) {
      if (present(next)) {
        return next;
      }
    }
  }
  return kNobody;
}

std::vector<Party> Roll::fingers(Party party) const {
  const auto circumference = static_cast<std::uint64_t>(below(kPastAllParties));
  const Party nearest = after(party);
  std::vector<Party> fingers;
  if (nearest == kNobody || nearest == party) {
    return fingers;
  }
  fingers.push_back(nearest);
  for (std::uint64_t step = circumference / 2; step > 0; step /= 2) {
    const Party finger = after(Party{(static_cast<std::uint64_t>(party) + step) % circumference});
    if (finger == nearest) {
      break;
    }
    if (finger != party && finger != fingers.back()) {
      fingers.push_back(finger);
    }
  }
  return fingers;
}

Party Roll::first_at(const std::string& site) const {
  for (Party next = above(kNobody); next != kNobody; next = above(next)) {
    if (const Rumour member = find(next);
        member.state < PeerState::kGone && member.listing->site == site) {
      return next;
    }
  }
  return kNobody;
}

Party Roll::gone_after(Party party) const {
  for (const Party start : {party, kNobody}) {
    const auto gone = std::find_if(changes_.upper_bound(start), changes_.end(), [](auto& change) {
      return change.second.state == PeerState::kGone;
    });
    if (gone != changes_.end()) {
      return gone->first;
    }
  }
  return kNobody;
}

std::vector<Rumour> Roll::differences(const std::vector<std::uint64_t>& theirs) const {
  std::vector<Rumour> rumours;
  for (const auto& [party, rumour] : changes_) {
    const std::size_t part = IdHash{}(party) % kParts;
    if (rumour.listing && part < theirs.size() && theirs[part] != parts_[part]) {
      rumours.push_back(rumour);
    }
  }
  return rumours;
}

std::shared_ptr<const Directory> Roll::directory() const {
  if (changes_.empty()) {
    return founders_;
  }
  Listings present;
  Listings absent;
  for (const auto& founder : founders_->present()) {
    if (!changes_.contains(founder->party)) {
      present.push_back(founder);
    }
  }
  for (const auto& [party, rumour] : changes_) {
    if (rumour.listing) {
      (rumour.state == PeerState::kGone ? absent : present).push_back(rumour.listing);
    }
  }
  return std::make_shared<const Directory>(std::move(present), std::move(absent));
}

}  // namespace gridmarket
