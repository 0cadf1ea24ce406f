#include "actors/information/gossip/amendment.hpp"

#include "protocols/archive.hpp"

namespace gridmarket {
namespace {

Listing next_version(Listing listing, const std::string& signature) {
  ++listing.version;
  listing.signature = signature;
  return listing;
}

}  // namespace

std::optional<Amendment> shorten(const Rumour& rumour, const Listing& held) {
  const Listing& listing = *rumour.listing;
  if (rumour.state != PeerState::kAlive) {
    return listing.version == held.version
               ? std::optional(Amendment{listing.party, listing.version, rumour.state})
               : std::nullopt;
  }
  if (encode(next_version(held, listing.signature)) != encode(listing)) {
    return std::nullopt;
  }
  return Amendment{listing.party, held.version, rumour.state, listing.signature, rumour.listing};
}

Rumour make_whole(const Amendment& amendment, const std::shared_ptr<const Listing>& held) {
  if (!held || held->version != amendment.version) {
    return {};
  }
  if (amendment.state != PeerState::kAlive) {
    return {held, amendment.state};
  }
  return {amendment.renewed
              ? amendment.renewed
              : std::make_shared<const Listing>(next_version(*held, amendment.signature))};
}

}  // namespace gridmarket
