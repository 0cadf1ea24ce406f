// What a server makes of what it hears. It alone writes the roll, and it reports each change.
#pragma once

#include "actors/information/gossip/crier.hpp"
#include "actors/information/publisher.hpp"

namespace gridmarket {

class Beliefs {
 public:
  Beliefs(Party self, Roll& roll, Watchlist& watchlist, PriceBoard& prices, Publisher& publisher,
          Crier& crier)
      : self_(self),
        roll_(roll),
        watchlist_(watchlist),
        prices_(prices),
        publisher_(publisher),
        crier_(crier) {}

  void recall(const PeerChanged& fact);
  void begin_round() { ++round_; }

  /// A rumour of another member.
  void weigh(Rumour rumour, Party teller, Gossip::Kind kind, Context& context);
  void weigh(const PriceHint& hint, Party teller, Context& context);
  /// The server's own verdict on a silent peer.
  void conclude(Party peer, PeerState verdict, Context& context);
  void ban(Party peer, Context& context);

  /// Signs the server's own listing, under a higher version than the last.
  void announce(Listing listing, PeerState state, Context& context);
  /// Announces `own` again if the rumour, which is of us, would overrule it.
  void refute(const Rumour& rumour, const Listing& own, Context& context);
  /// Names the keeper in all later listings. Returns whether that is a change.
  bool report_to(Party keeper) { return std::exchange(keeper_, keeper) != keeper; }

 private:
  bool long_suspected(Party party) const;
  void adopt(const Rumour& rumour, Context& context);
  void publish_soon(Context& context);
  void enter(const Rumour& rumour);
  void record(Party party, Context& context) const;

  Party self_;
  Roll& roll_;
  Watchlist& watchlist_;
  PriceBoard& prices_;
  Publisher& publisher_;
  Crier& crier_;
  /// The round in which each suspect became one.
  IdMap<Party, std::uint64_t> suspected_;
  std::uint64_t round_ = 0;
  Party keeper_ = kNobody;
};

}  // namespace gridmarket
