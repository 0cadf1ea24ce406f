// Membership with no centre. The lookout probes, beliefs weigh what is heard, the crier passes
// changes on, and the mender repairs what that missed. This role hands each its messages.
#include <algorithm>

#include "actors/information/gossip/amendment.hpp"
#include "actors/information/gossip/beliefs.hpp"
#include "actors/information/gossip/mender.hpp"
#include "actors/information/gossip/voice.hpp"
#include "actors/information/information_server.hpp"
#include "actors/information/state_table.hpp"
#include "market/input_error.hpp"

namespace gridmarket {
namespace {

class GossipServer final : public Role {
  using Kind = Gossip::Kind;

 public:
  GossipServer(const Charter& charter, Introductions introductions)
      : self_(charter.party),
        period_(charter.rules->keep_alive),
        seeds_(std::move(introductions.seeds)),
        roll_(std::move(introductions.founders)),
        table_(*charter.rules) {}

  void restore(const Fact& fact) override {
    replay(beliefs_, fact);
    replay(table_, fact);
  }

  void start(Context& context) override {
    context.send(resource_of(self_), KeepAlive{.forgotten = true});
    // Servers that start together should not all speak together.
    const Duration phase = period_ / 1000 * random_below(context.random(), 1000);
    context.wake(context.now() + phase, {Alarm::kKeepAlive});
  }

  void receive(const Message& message, Address from, Context& context) override {
    const bool open_to_peers =
        std::holds_alternative<Gossip>(message) || std::holds_alternative<Survey>(message) ||
        std::holds_alternative<Report>(message) || std::holds_alternative<Query>(message);
    const bool welcome = open_to_peers
                             ? !departed_ && roll_.find(from.party).state != PeerState::kBanned
                             : from.party == self_ || from.role == RoleKind::kHost;
    if (welcome && !deliver(*this, message, from, context)) {
      deliver(table_, message, from, context);
    }
  }

  void on(const Subscribe& /*subscribe*/, Address broker, Context& context) {
    publisher_.subscribe(broker, context);
  }

  void on(const Register& registration, Address from, Context& context) {
    if (from.party != self_ || !registration.listing ||
        (registration.listing == registered_ && !departed_)) {
      return;
    }
    registered_ = registration.listing;
    departed_ = false;
    if (roll_.find(self_).listing != registered_) {
      beliefs_.announce(*registered_, PeerState::kAlive, context);
    }
    greet_seeds(context);
  }

  void on(const Alive& alive, Address from, Context& context) {
    const PriceHint last = prices_.of(self_);
    const Usage usage = worth_telling(last.usage, alive.usage) ? alive.usage : last.usage;
    if (from.party == self_ &&
        (alive.price != last.price || alive.load != last.load || usage != last.usage)) {
      const auto serial = static_cast<std::uint64_t>(context.now().time_since_epoch().count());
      beliefs_.weigh({self_, std::max(serial, last.serial + 1), alive.price, alive.load, usage},
                     self_, context);
    }
  }

  void on(const Quit& /*quit*/, Address from, Context& context) {
    const bool for_good = from == resource_of(self_);
    const bool going_down = from.role == RoleKind::kHost;
    if (!registered_ || departed_ || !(for_good || going_down)) {
      return;
    }
    Listing last = *registered_;
    last.cores = for_good ? 0 : last.cores;
    beliefs_.announce(std::move(last), PeerState::kGone, context);
    std::set<Party> hearers = crier_.audience();
    std::ranges::copy(watchlist_.peers(), std::inserter(hearers, hearers.end()));
    for (const Party peer : hearers) {
      tell_peer(peer, {.kind = Kind::kNews, .rumours = {roll_.find(self_)}}, roll_, context);
    }
    departed_ = true;
  }

  /// A site's first member keeps its table, and every listing names the keeper that it reports to.
  void on(const Report& report, Address from, Context& context) {
    if (from.party == self_ && registered_) {
      const Party keeper = roll_.first_at(registered_->site);
      if (beliefs_.report_to(keeper)) {
        beliefs_.announce(*registered_, PeerState::kAlive, context);
      }
      if (keeper != self_) {
        context.send(information_server_of(keeper), report);
        return;
      }
    }
    table_.on(report, from, context);
  }

  void on(const Partner& partner, Address /*role*/, Context& /*context*/) {
    lookout_.take_on(partner.peer);
  }

  void on(const Ban& ban, Address /*host*/, Context& context) { beliefs_.ban(ban.peer, context); }

  void on(const Gossip& gossip, Address from, Context& context) {
    const Party peer = from.party;
    bool misjudged = false;
    for (const Rumour& rumour : gossip.rumours) {
      misjudged |= consider(rumour, peer, gossip.kind, context);
    }
    for (const Amendment& amendment : gossip.amendments) {
      const Rumour rumour = make_whole(amendment, roll_.find(amendment.party).listing);
      misjudged |= consider(rumour, peer, gossip.kind, context);
    }
    for (const PriceHint& hint : gossip.hints) {
      if (hint.party != self_) {
        beliefs_.weigh(hint, peer, context);
      }
    }
    lookout_.hear(peer, gossip.kind);
    if (gossip.kind == Kind::kProbe || gossip.kind == Kind::kWatchMe || misjudged) {
      address(peer, Kind::kAnswer, misjudged, context);
    }
    mender_.compare(gossip, peer, context);
  }

  void on(const Survey& survey, Address from, Context& context) {
    mender_.answer(survey, from.party, context);
  }

  void on(const Timer& timer, Address /*host*/, Context& context) {
    if (timer.alarm == Alarm::kPublish) {
      publisher_.publish(context);
    } else if (timer.alarm == Alarm::kSpread) {
      crier_.spread(context);
    } else {
      context.wake(context.now() + period_, {Alarm::kKeepAlive});
      if (!departed_) {
        run_round(context);
      }
    }
  }

 private:
  void run_round(Context& context) {
    allowance_.begin_round(roll_.size());
    beliefs_.begin_round();
    crier_.begin_round(context);
    mender_.begin_round(lookout_.long_stranded());
    context.send(resource_of(self_), KeepAlive{.forgotten = !registered_});
    greet_seeds(context);
    for (const Lookout::Probe& probe : lookout_.next_round()) {
      beliefs_.conclude(probe.peer, probe.verdict, context);
      address(probe.peer, probe.kind, probe.introduces, context);
    }
  }

  void greet_seeds(Context& context) {
    for (const Party seed : seeds_) {
      if (seed != self_ && roll_.find(seed).state != PeerState::kBanned &&
          !roll_.find(seed).listing) {
        address(seed, Kind::kProbe, true, context);
      }
    }
  }

  /// Returns whether the rumour is of us, and its teller needs to hear better.
  bool consider(const Rumour& rumour, Party teller, Kind kind, Context& context) {
    if (!rumour.listing || rumour.state > PeerState::kGone) {
      return false;
    }
    if (rumour.listing->party != self_) {
      beliefs_.weigh(rumour, teller, kind, context);
      return false;
    }
    if (!registered_) {
      return false;
    }
    beliefs_.refute(rumour, *registered_, context);
    return rumour.listing->version < roll_.find(self_).listing->version;
  }

  /// Speaks to one peer, and gives it the chance to refute what is held against it.
  void address(Party peer, Kind kind, bool introduce, Context& context) {
    Gossip gossip{.kind = kind};
    if (Rumour theirs = roll_.find(peer); theirs.listing && theirs.state != PeerState::kAlive) {
      gossip.rumours.push_back(std::move(theirs));
    }
    if (introduce && registered_) {
      gossip.rumours.push_back(roll_.find(self_));
    }
    prices_.attach(self_, gossip);
    tell_peer(peer, std::move(gossip), roll_, context);
  }

  Party self_;
  Duration period_;
  std::vector<Party> seeds_;
  Roll roll_;
  StateTable table_;
  Watchlist watchlist_;
  Allowance allowance_{roll_.size()};
  PriceBoard prices_{roll_};
  Publisher publisher_{[this] { return roll_.directory(); }};
  Lookout lookout_{self_, roll_, watchlist_};
  Crier crier_{self_, period_, roll_, lookout_, prices_, allowance_};
  Mender mender_{roll_, prices_, allowance_};
  Beliefs beliefs_{self_, roll_, watchlist_, prices_, publisher_, crier_};
  /// As the resource gave it. The roll has it signed, under the current incarnation.
  std::shared_ptr<const Listing> registered_;
  bool departed_ = false;
};

}  // namespace

std::unique_ptr<Role> make_gossip_server(const Charter& charter, Introductions introductions) {
  if (charter.rules->keep_alive <= 0s) {
    throw InputError("gossip needs a keep_alive above 0");
  }
  return std::make_unique<GossipServer>(charter, std::move(introductions));
}

}  // namespace gridmarket
