#include "actors/information/gossip/beliefs.hpp"

namespace gridmarket {
namespace {

/// Long enough for a living suspect to clear itself.
constexpr std::uint64_t kRoundsToRefute = 4;

/// A directory takes time by its members to make, so a large one is made less often.
constexpr Duration kPublishDelayPerMember = 100us;
constexpr Duration kLongestPublishDelay = 2s;

bool overrules(const Rumour& rumour, const Rumour& known) {
  if (!known.listing) {
    return known.state != PeerState::kBanned;
  }
  return std::pair(rumour.listing->version, rumour.state) >
         std::pair(known.listing->version, known.state);
}

}  // namespace

void Beliefs::recall(const PeerChanged& fact) {
  const Party party = fact.listing->party;
  if (fact.state == PeerState::kBanned) {
    roll_.ban(party);
    return;
  }
  enter({fact.listing, fact.state});
  prices_.restore({party, 0, fact.price, fact.load, fact.usage});
}

void Beliefs::weigh(Rumour rumour, Party teller, Gossip::Kind kind, Context& context) {
  const Party party = rumour.listing->party;
  const Rumour known = roll_.find(party);
  if (!overrules(rumour, known)) {
    return;
  }
  const bool relisted = !known.listing || known.listing->version < rumour.listing->version;
  if (!relisted) {
    rumour.listing = known.listing;
  } else if (!context.authentic(*rumour.listing)) {
    return;
  }
  // What we hear ourselves outweighs hearsay, and a repair may bring the verdicts of the far side
  // of a partition.
  const bool repaired = kind == Gossip::Kind::kRepair;
  const bool doubtful = (teller != party && watchlist_.in_touch(party)) ||
                        (repaired && !relisted && !long_suspected(party));
  if (doubtful) {
    rumour.state = std::min(rumour.state, PeerState::kSuspect);
  }
  if (!overrules(rumour, known)) {
    return;
  }
  if (relisted) {
    watchlist_.hear_of(party);
  }
  adopt(rumour, context);
  if (known.listing || !repaired) {
    crier_.pass_on({party, known.listing}, context);
  }
}

void Beliefs::weigh(const PriceHint& hint, Party teller, Context& context) {
  if (prices_.weigh(hint, teller)) {
    record(hint.party, context);
  }
}

void Beliefs::conclude(Party peer, PeerState verdict, Context& context) {
  if (const Rumour known = roll_.find(peer); verdict > known.state) {
    adopt({known.listing, verdict}, context);
    crier_.pass_on({.party = peer, .held = known.listing, .first_hand = true}, context);
  }
}

void Beliefs::ban(Party peer, Context& context) {
  if (const auto listing = roll_.find(peer).listing) {
    context.record(PeerChanged{listing, PeerState::kBanned});
    publish_soon(context);
  }
  roll_.ban(peer);
  watchlist_.forget(peer);
}

void Beliefs::announce(Listing listing, PeerState state, Context& context) {
  const auto last = roll_.find(self_).listing;
  if (last) {
    listing.version = std::max(listing.version, last->version + 1);
  }
  listing.keeper = keeper_;
  context.sign(listing);
  adopt({std::make_shared<const Listing>(std::move(listing)), state}, context);
  crier_.pass_on({.party = self_, .held = last, .first_hand = true}, context);
}

void Beliefs::refute(const Rumour& rumour, const Listing& own, Context& context) {
  const Rumour known = roll_.find(self_);
  if (overrules(rumour, known) &&
      (rumour.listing->version == known.listing->version || context.authentic(*rumour.listing))) {
    Listing listing = own;
    listing.version = rumour.listing->version + 1;
    announce(std::move(listing), PeerState::kAlive, context);
  }
}

bool Beliefs::long_suspected(Party party) const {
  const std::uint64_t* since = find_in(suspected_, party);
  return since != nullptr && round_ >= *since + kRoundsToRefute;
}

void Beliefs::adopt(const Rumour& rumour, Context& context) {
  const Party party = rumour.listing->party;
  const bool gone = rumour.state == PeerState::kGone;
  if (gone || rumour.listing != roll_.find(party).listing) {
    publish_soon(context);
  }
  if (gone) {
    watchlist_.forget(party);
  }
  enter(rumour);
  record(party, context);
}

void Beliefs::publish_soon(Context& context) {
  const Duration delay = kPublishDelayPerMember * static_cast<Duration::rep>(roll_.size());
  publisher_.note_change(context, std::clamp(delay, kPublishDelay, kLongestPublishDelay));
}

void Beliefs::enter(const Rumour& rumour) {
  roll_.enter(rumour);
  if (rumour.state == PeerState::kSuspect) {
    suspected_[rumour.listing->party] = round_;
  } else {
    suspected_.erase(rumour.listing->party);
  }
}

void Beliefs::record(Party party, Context& context) const {
  const Rumour known = roll_.find(party);
  const PriceHint hint = prices_.of(party);
  context.record(PeerChanged{known.listing, known.state, hint.price, hint.load, hint.usage});
}

}  // namespace gridmarket
