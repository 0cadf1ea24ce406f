// The messages by which information servers keep a grid's membership with no centre.
#pragma once

#include <memory>
#include <vector>

#include "market/sellers/listing.hpp"
#include "market/values/power.hpp"

namespace gridmarket {

/// No node signs or believes a listing that takes more than this on the wire, so that a full
/// Gossip fits in a frame.
inline constexpr std::size_t kMaxListingBytes = 16 << 10;
inline constexpr std::size_t kRumoursPerMessage = 48;

/// Of two rumours about one version of a listing, the later state here wins. A ban never travels.
enum class PeerState : std::uint8_t { kAlive, kSuspect, kGone, kBanned };

/// The listing's version is its owner's incarnation. Only the owner can sign a higher one, which
/// overrules all that was said of the lower.
struct Rumour {
  std::shared_ptr<const Listing> listing;
  PeerState state = PeerState::kAlive;
  GRIDMARKET_FIELDS(listing, state)
};

/// Unsigned, and binding on nobody.
struct PriceHint {
  Party party = kNobody;
  /// Rises with each of that party's hints.
  std::uint64_t serial = 0;
  Price price;
  double load = 0;
  Usage usage;
  GRIDMARKET_FIELDS(party, serial, price, load, usage)
};

struct Gossip {
  enum class Kind : std::uint8_t {
    kProbe,
    /// A probe that also asks the receiver to watch the sender.
    kWatchMe,
    kAnswer,
    kNews,
    /// Answers a Survey, and may be old.
    kRepair,
  };

  Kind kind = Kind::kProbe;
  /// Of the sender's whole roll.
  std::uint64_t digest = 0;
  std::vector<Rumour> rumours;
  std::vector<PriceHint> hints;
  GRIDMARKET_FIELDS(kind, digest, rumours, hints)
};

/// Asks for the parts of the receiver's roll whose digests differ from these.
struct Survey {
  std::vector<std::uint64_t> digests;
  /// A server that has just started gets them all, and others a bounded share.
  bool joining = false;
  GRIDMARKET_FIELDS(digests, joining)
};

// To a party's own server.

/// From a broker or a resource that trades with the peer, which is then probed for a while.
struct Partner {
  Party peer = kNobody;
};

/// From the host: the peer was revoked.
struct Ban {
  Party peer = kNobody;
};

}  // namespace gridmarket
