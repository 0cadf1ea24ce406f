// Membership with no centre. Each server watches its neighbours on a ring and its partners, floods
// changes along the ring's fingers, and repairs what the flood missed by comparing digests.
#include <algorithm>
#include <set>

#include "actors/information/gossip/price_board.hpp"
#include "actors/information/gossip/roll.hpp"
#include "actors/information/gossip/watchlist.hpp"
#include "actors/information/information_server.hpp"
#include "actors/information/publisher.hpp"
#include "actors/information/state_table.hpp"
#include "market/input_error.hpp"

namespace gridmarket {
namespace {

constexpr int kNeighbourRounds = 5;
constexpr int kPartnerRounds = 60;
/// No more partners are taken on while this many peers are watched.
constexpr std::size_t kMaxWatchedForTrade = 32;
/// Neighbours watched on each side while one is being lost, since those beyond may be too.
constexpr int kWideWatch = 8;
/// One gone peer is tried in this many rounds, which is how a partition heals.
constexpr std::uint64_t kRoundsPerRevisit = 3;
/// News gathers for a round divided by this.
constexpr int kGatherings = 8;
/// Bounds a server's messages by its fingers, whatever the churn.
constexpr int kSpreadsPerRound = 2;
/// News past this waits for repair instead.
constexpr std::size_t kMaxNews = 1024;
constexpr std::size_t kRumoursPerRepair = 2 * kRumoursPerMessage;
/// Long enough for a living suspect to clear itself.
constexpr std::uint64_t kRoundsToRefute = 4;

bool overrules(const Rumour& rumour, const Rumour& known) {
  if (!known.listing) {
    return known.state != PeerState::kBanned;
  }
  return std::pair(rumour.listing->version, rumour.state) >
         std::pair(known.listing->version, known.state);
}

class GossipServer final : public Role {
  using Kind = Gossip::Kind;

 public:
  GossipServer(const Charter& charter, Introductions introductions)
      : self_(charter.party),
        period_(charter.rules->keep_alive),
        seeds_(std::move(introductions.seeds)),
        roll_(std::move(introductions.founders)),
        table_(*charter.rules),
        revisited_(self_) {}

  void restore(const Fact& fact) override {
    replay(*this, fact);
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

  void recall(const PeerChanged& fact) {
    const Party party = fact.listing->party;
    if (fact.state == PeerState::kBanned) {
      roll_.ban(party);
      return;
    }
    enter({fact.listing, fact.state});
    prices_.restore({party, 0, fact.price, fact.load, fact.usage});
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
      announce(*registered_, PeerState::kAlive, context);
    }
    greet_seeds(context);
  }

  void on(const Alive& alive, Address from, Context& context) {
    const PriceHint last = prices_.of(self_);
    const Usage usage = worth_telling(last.usage, alive.usage) ? alive.usage : last.usage;
    if (from.party == self_ &&
        (alive.price != last.price || alive.load != last.load || usage != last.usage)) {
      const auto serial = static_cast<std::uint64_t>(context.now().time_since_epoch().count());
      weigh({self_, std::max(serial, last.serial + 1), alive.price, alive.load, usage}, self_,
            context);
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
    announce(std::move(last), PeerState::kGone, context);
    std::set<Party> hearers = audience();
    std::ranges::copy(watchlist_.peers(), std::inserter(hearers, hearers.end()));
    for (const Party peer : hearers) {
      tell(peer, {.kind = Kind::kNews, .rumours = {roll_.find(self_)}}, context);
    }
    departed_ = true;
  }

  /// A site's first member keeps its table, and every listing names the keeper that it reports to.
  void on(const Report& report, Address from, Context& context) {
    if (from.party == self_ && registered_) {
      const Party keeper = roll_.first_at(registered_->site);
      if (std::exchange(keeper_, keeper) != keeper) {
        announce(*registered_, PeerState::kAlive, context);
      }
      if (keeper != self_) {
        context.send(information_server_of(keeper), report);
        return;
      }
    }
    table_.on(report, from, context);
  }

  void on(const Partner& partner, Address /*role*/, Context& /*context*/) {
    if (watchlist_.size() < kMaxWatchedForTrade) {
      watch(partner.peer, kPartnerRounds);
    }
  }

  void on(const Ban& ban, Address /*host*/, Context& context) {
    if (const auto listing = roll_.find(ban.peer).listing) {
      context.record(PeerChanged{listing, PeerState::kBanned});
      publisher_.note_change(context);
    }
    roll_.ban(ban.peer);
    watchlist_.forget(ban.peer);
  }

  void on(const Gossip& gossip, Address from, Context& context) {
    const Party peer = from.party;
    bool misjudged = false;
    for (const Rumour& rumour : gossip.rumours) {
      if (!rumour.listing || rumour.state > PeerState::kGone) {
        continue;
      }
      if (rumour.listing->party == self_) {
        misjudged |= refute(rumour, context);
      } else {
        weigh(rumour, peer, gossip.kind, context);
      }
    }
    for (const PriceHint& hint : gossip.hints) {
      if (hint.party != self_) {
        weigh(hint, peer, context);
      }
    }
    hear(peer, gossip.kind);

    const bool asked = gossip.kind == Kind::kProbe || gossip.kind == Kind::kWatchMe;
    if (asked || misjudged) {
      address(peer, Kind::kAnswer, misjudged, context);
    }
    if ((asked || gossip.kind == Kind::kAnswer) && gossip.digest != roll_.digest() &&
        !std::exchange(surveyed_, true)) {
      context.send(information_server_of(peer), Survey{roll_.part_digests(), joining_});
    }
  }

  void on(const Survey& survey, Address from, Context& context) {
    std::vector<Rumour> rumours = roll_.differences(survey.digests);
    if (!survey.joining && rumours.size() > kRumoursPerRepair) {
      const std::size_t first = random_below(context.random(), rumours.size());
      std::ranges::rotate(rumours, rumours.begin() + static_cast<std::ptrdiff_t>(first));
      rumours.resize(kRumoursPerRepair);
    }
    Gossip page{.kind = Kind::kRepair};
    for (Rumour& rumour : rumours) {
      if (page.rumours.size() == kRumoursPerMessage) {
        tell(from.party, std::exchange(page, {.kind = Kind::kRepair}), context);
      }
      prices_.attach(rumour.listing->party, page);
      page.rumours.push_back(std::move(rumour));
    }
    tell(from.party, std::move(page), context);
  }

  void on(const Timer& timer, Address /*host*/, Context& context) {
    if (timer.alarm == Alarm::kPublish) {
      publisher_.publish(context);
    } else if (timer.alarm == Alarm::kSpread) {
      spread_due_ = false;
      spread(context);
    } else {
      context.wake(context.now() + period_, {Alarm::kKeepAlive});
      if (!departed_) {
        run_round(context);
      }
    }
  }

 private:
  // Probing.

  void run_round(Context& context) {
    ++round_;
    surveyed_ = false;
    spreads_left_ = kSpreadsPerRound;
    context.send(resource_of(self_), KeepAlive{.forgotten = !registered_});
    greet_seeds(context);
    watch_neighbours();
    for (const auto& [peer, verdict] : watchlist_.next_round()) {
      const Rumour known = roll_.find(peer);
      if (verdict > known.state) {
        adopt({known.listing, verdict}, context);
        pass_on(peer, context);
      }
      address(peer, stranded() && peer == anchor_ ? Kind::kWatchMe : Kind::kProbe, false, context);
    }
    probe_afar(context);
    if (!news_.empty() || prices_.has_fresh()) {
      spread_soon(context);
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

  void watch_neighbours() {
    Party after = self_;
    Party before = self_;
    for (int width = watchlist_.losing_someone() ? kWideWatch : 1; width > 0; --width) {
      after = roll_.after(after);
      before = roll_.before(before);
      watch(after, kNeighbourRounds);
      watch(before, kNeighbourRounds);
    }
    if (stranded()) {
      watch(anchor_, kNeighbourRounds);
    }
  }

  /// Compares digests with each finger in turn, and now and then looks for the gone.
  void probe_afar(Context& context) {
    if (const std::vector<Party> fingers = roll_.fingers(self_); !fingers.empty()) {
      address(fingers[round_ % fingers.size()], Kind::kProbe, false, context);
    }
    if (round_ % kRoundsPerRevisit == 0 || stranded()) {
      revisited_ = roll_.gone_after(revisited_);
      if (revisited_ != kNobody && revisited_ != self_) {
        address(revisited_, Kind::kProbe, true, context);
      }
    }
  }

  void watch(Party peer, int rounds) {
    if (peer != self_ && roll_.present(peer)) {
      watchlist_.watch(peer, rounds);
    }
  }

  void hear(Party peer, Kind kind) {
    if (kind == Kind::kWatchMe) {
      watch(peer, kNeighbourRounds);
    }
    watchlist_.hear(peer);
    if (!watchlist_.in_touch(anchor_)) {
      anchor_ = peer;
    }
    joining_ = joining_ && kind != Kind::kRepair;
  }

  /// Neither neighbour can be reached, so the server leans on its anchor.
  bool stranded() const {
    return !watchlist_.in_touch(roll_.after(self_)) && !watchlist_.in_touch(roll_.before(self_));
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
    tell(peer, std::move(gossip), context);
  }

  void tell(Party peer, Gossip gossip, Context& context) const {
    gossip.digest = roll_.digest();
    context.send(information_server_of(peer), std::move(gossip));
  }

  // Believing.

  void weigh(Rumour rumour, Party teller, Kind kind, Context& context) {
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
    // What we hear ourselves outweighs hearsay, and a repair may bring the verdicts of the far
    // side of a partition.
    const bool doubtful = (teller != party && watchlist_.in_touch(party)) ||
                          (kind == Kind::kRepair && !relisted && !long_suspected(party));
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
    if (known.listing || kind != Kind::kRepair) {
      pass_on(party, context);
    }
  }

  bool long_suspected(Party party) const {
    const std::uint64_t* since = find_in(suspected_, party);
    return since != nullptr && round_ >= *since + kRoundsToRefute;
  }

  /// Returns whether the rumour's teller needs to hear better.
  bool refute(const Rumour& rumour, Context& context) {
    if (!registered_) {
      return false;
    }
    const Rumour known = roll_.find(self_);
    if (overrules(rumour, known) &&
        (rumour.listing->version == known.listing->version || context.authentic(*rumour.listing))) {
      Listing listing = *registered_;
      listing.version = rumour.listing->version + 1;
      announce(std::move(listing), PeerState::kAlive, context);
    }
    return rumour.listing->version < roll_.find(self_).listing->version;
  }

  void announce(Listing listing, PeerState state, Context& context) {
    if (const auto last = roll_.find(self_).listing) {
      listing.version = std::max(listing.version, last->version + 1);
    }
    listing.keeper = keeper_;
    context.sign(listing);
    adopt({std::make_shared<const Listing>(std::move(listing)), state}, context);
    pass_on(self_, context);
  }

  void adopt(const Rumour& rumour, Context& context) {
    const Party party = rumour.listing->party;
    const bool gone = rumour.state == PeerState::kGone;
    if (gone || rumour.listing != roll_.find(party).listing) {
      publisher_.note_change(context);
    }
    if (gone) {
      watchlist_.forget(party);
    }
    enter(rumour);
    record(party, context);
  }

  void enter(const Rumour& rumour) {
    roll_.enter(rumour);
    if (rumour.state == PeerState::kSuspect) {
      suspected_[rumour.listing->party] = round_;
    } else {
      suspected_.erase(rumour.listing->party);
    }
  }

  void record(Party party, Context& context) const {
    const Rumour known = roll_.find(party);
    const PriceHint hint = prices_.of(party);
    context.record(PeerChanged{known.listing, known.state, hint.price, hint.load, hint.usage});
  }

  void weigh(const PriceHint& hint, Party teller, Context& context) {
    if (prices_.weigh(hint, teller)) {
      record(hint.party, context);
    }
  }

  // Spreading.

  void pass_on(Party party, Context& context) {
    if (party == self_) {
      news_.insert(news_.begin(), party);
    } else if (news_.size() < kMaxNews && std::ranges::find(news_, party) == news_.end()) {
      news_.push_back(party);
    }
    spread_soon(context);
  }

  void spread_soon(Context& context) {
    if (spreads_left_ > 0 && !std::exchange(spread_due_, true)) {
      --spreads_left_;
      context.wake(context.now() + period_ / kGatherings, {Alarm::kSpread});
    }
  }

  void spread(Context& context) {
    Gossip gossip{.kind = Kind::kNews};
    const auto last =
        news_.begin() + std::min<std::ptrdiff_t>(std::ssize(news_), kRumoursPerMessage);
    std::transform(news_.begin(), last, std::back_inserter(gossip.rumours),
                   [&](Party party) { return roll_.find(party); });
    news_.erase(news_.begin(), last);
    prices_.attach_fresh(gossip);
    for (const Party peer : audience()) {
      tell(peer, gossip, context);
    }
    if (!news_.empty()) {
      spread_soon(context);
    }
  }

  std::set<Party> audience() const {
    const std::vector<Party> fingers = roll_.fingers(self_);
    std::set<Party> peers(fingers.begin(), fingers.end());
    peers.insert(roll_.before(self_));
    if (stranded() && roll_.present(anchor_)) {
      peers.insert(anchor_);
    }
    peers.erase(self_);
    peers.erase(kNobody);
    return peers;
  }

  Party self_;
  Duration period_;
  std::vector<Party> seeds_;
  Roll roll_;
  StateTable table_;
  Watchlist watchlist_;
  Publisher publisher_{[this] { return roll_.directory(); }};
  /// As the resource gave it. The roll has it signed, under the current incarnation.
  std::shared_ptr<const Listing> registered_;
  PriceBoard prices_{roll_};
  /// The round in which each suspect became one.
  IdMap<Party, std::uint64_t> suspected_;
  std::vector<Party> news_;
  /// A peer that is known to be within reach.
  Party anchor_ = kNobody;
  Party revisited_;
  Party keeper_ = kNobody;
  std::uint64_t round_ = 0;
  int spreads_left_ = kSpreadsPerRound;
  bool joining_ = true;
  bool surveyed_ = false;
  bool spread_due_ = false;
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
