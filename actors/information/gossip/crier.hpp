// Passes changes on: to every finger what is new to all, and to two peers what others have told.
//
// One of the two is the next on the ring, so that news reaches everyone. The other is any finger,
// so that it does so in a logarithmic number of steps.
#pragma once

#include <set>

#include "actors/information/gossip/allowance.hpp"
#include "actors/information/gossip/lookout.hpp"
#include "actors/information/gossip/price_board.hpp"
#include "actors/role.hpp"

namespace gridmarket {

class Crier {
 public:
  struct Change {
    Party party = kNobody;
    /// The listing that we held before, as our hearers probably do. Null for a newcomer.
    std::shared_ptr<const Listing> held;
    /// Nobody else may know of it yet.
    bool first_hand = false;
  };

  Crier(Party self, Duration period, const Roll& roll, const Lookout& lookout, PriceBoard& prices,
        Allowance& allowance)
      : self_(self),
        period_(period),
        roll_(roll),
        lookout_(lookout),
        prices_(prices),
        allowance_(allowance) {}

  void begin_round(Context& context);
  /// Sets an Alarm::kSpread timer, at which the server calls `spread`.
  void pass_on(Change change, Context& context);
  void spread(Context& context);

  /// The fingers, the other neighbour and the anchor.
  std::set<Party> audience() const;

 private:
  /// Bounds a server's messages by its fingers, whatever the churn.
  static constexpr int kSpreadsPerRound = 2;

  /// Takes changes off the queue: some for the whole audience, and all for the few.
  void gather(Gossip& urgent, Gossip& all, std::size_t few, std::size_t audience);
  std::set<Party> choose_few(const std::set<Party>& audience, Random& random) const;
  void spread_soon(Context& context);

  Party self_;
  Duration period_;
  const Roll& roll_;
  const Lookout& lookout_;
  PriceBoard& prices_;
  Allowance& allowance_;
  std::vector<Change> changes_;
  int spreads_left_ = kSpreadsPerRound;
  bool due_ = false;
};

}  // namespace gridmarket
