#include "actors/information/gossip/crier.hpp"

#include "actors/information/gossip/amendment.hpp"
#include "actors/information/gossip/voice.hpp"

namespace gridmarket {
namespace {

/// News gathers for a round divided by this.
constexpr int kGatherings = 8;
/// News past this waits for repair instead.
constexpr std::size_t kMaxNews = 1024;

/// A change, in the shortest form that its hearers will understand.
class Tiding {
 public:
  Tiding(Rumour rumour, const Listing* held)
      : rumour_(std::move(rumour)),
        amendment_(held != nullptr ? shorten(rumour_, *held) : std::nullopt) {}

  bool is_verdict() const { return amendment_ && amendment_->state != PeerState::kAlive; }
  std::size_t bytes() const { return amendment_ ? bytes_of(*amendment_) : bytes_of(rumour_); }

  void add_to(Gossip& gossip) const {
    if (amendment_) {
      gossip.amendments.push_back(*amendment_);
    } else {
      gossip.rumours.push_back(rumour_);
    }
  }

 private:
  Rumour rumour_;
  std::optional<Amendment> amendment_;
};

}  // namespace

void Crier::begin_round(Context& context) {
  spreads_left_ = kSpreadsPerRound;
  if (!changes_.empty() || prices_.has_fresh()) {
    spread_soon(context);
  }
}

void Crier::pass_on(Change change, Context& context) {
  const auto waiting = std::ranges::find(changes_, change.party, &Change::party);
  if (change.first_hand) {
    if (waiting != changes_.end()) {
      change.held = waiting->held;
      changes_.erase(waiting);
    }
    changes_.insert(changes_.begin(), std::move(change));
  } else if (waiting == changes_.end() && changes_.size() < kMaxNews) {
    changes_.push_back(std::move(change));
  }
  spread_soon(context);
}

void Crier::spread(Context& context) {
  due_ = false;
  const std::set<Party> everyone = audience();
  const std::set<Party> few = choose_few(everyone, context.random());
  Gossip urgent{.kind = Gossip::Kind::kNews};
  Gossip all = urgent;
  gather(urgent, all, few.size(), everyone.size());

  prices_.attach_fresh(urgent);
  all.hints = urgent.hints;
  for (const Party peer : everyone) {
    const Gossip& gossip = few.contains(peer) ? all : urgent;
    if (!gossip.rumours.empty() || !gossip.amendments.empty() || !gossip.hints.empty()) {
      tell_peer(peer, gossip, roll_, context);
    }
  }
  if (!changes_.empty()) {
    spread_soon(context);
  }
}

void Crier::gather(Gossip& urgent, Gossip& all, std::size_t few, std::size_t audience) {
  using Purpose = Allowance::Purpose;
  std::size_t wrapping = bytes_of(all) + kBytesAroundMessage;
  auto change = changes_.begin();
  for (; change != changes_.end() && all.rumours.size() < kRumoursPerMessage; ++change) {
    Rumour rumour = roll_.find(change->party);
    if (!rumour.listing) {
      continue;
    }
    const Tiding tiding(std::move(rumour), change->held.get());
    if (!change->held) {
      // Everyone must hear of a newcomer, but only once, so that is no charge on the allowance.
      tiding.add_to(urgent);
    } else if (change->first_hand) {
      allowance_.charge(audience * (tiding.bytes() + std::exchange(wrapping, 0)));
      tiding.add_to(urgent);
    } else {
      const bool verdict = tiding.is_verdict();
      const std::size_t bytes = few * (tiding.bytes() + wrapping);
      if (verdict ? !allowance_.grants(bytes, Purpose::kVerdicts)
                  : !allowance_.has_share_left(change->party)) {
        continue;
      }
      if (!verdict && !allowance_.grants(bytes, Purpose::kListings)) {
        break;
      }
      if (!verdict) {
        allowance_.take_share(change->party, bytes);
      }
      wrapping = 0;
    }
    tiding.add_to(all);
  }
  changes_.erase(changes_.begin(), change);
}

std::set<Party> Crier::audience() const {
  const std::vector<Party> fingers = roll_.fingers(self_);
  std::set<Party> peers(fingers.begin(), fingers.end());
  peers.insert({roll_.before(self_), lookout_.anchor()});
  peers.erase(self_);
  peers.erase(kNobody);
  return peers;
}

std::set<Party> Crier::choose_few(const std::set<Party>& audience, Random& random) const {
  std::set<Party> few;
  std::vector<Party> rest;
  const Party next = roll_.after(self_);
  const Party anchor = lookout_.anchor();
  for (const Party peer : audience) {
    if (peer == next || peer == anchor) {
      few.insert(peer);
    } else {
      rest.push_back(peer);
    }
  }
  if (!rest.empty()) {
    few.insert(rest[random_below(random, rest.size())]);
  }
  return few;
}

void Crier::spread_soon(Context& context) {
  if (spreads_left_ > 0 && !std::exchange(due_, true)) {
    --spreads_left_;
    context.wake(context.now() + period_ / kGatherings, {Alarm::kSpread});
  }
}

}  // namespace gridmarket
