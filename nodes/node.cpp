#include "nodes/node.hpp"

#include "actors/information/information_server.hpp"
#include "actors/meta_broker/meta_broker.hpp"
#include "nodes/desks/desks.hpp"
#include "nodes/hosting/post.hpp"
#include "nodes/log.hpp"
#include "protocols/wire.hpp"

namespace gridmarket::nodes {
namespace {

constexpr Duration kNodeLookahead = 100ms;
/// How often the back end is asked whether its capacity has changed.
constexpr Duration kRelistPeriod = 5s;
constexpr Duration kHeadwayPeriod = 5s;
constexpr Duration kReadingPeriod = 2s;
constexpr Duration kForgettingPeriod = 1h;

}  // namespace

Node::Node(const Opening& opening, std::function<void()> drained)
    : premises(opening,
               [this] {
                 peers.note_roster_change();
                 timers_.run([this] { follow_roster(); });
               }),
      asides(premises, std::bind_front(&Node::hear, this)),
      journal(premises.folder.journal(),
              {.committed = std::bind_front(&Node::on_commit, this),
               .send = std::bind_front(post_mail, std::ref(premises.network))}),
      collector(premises, journal, depot, bulletin,
                [this](Envelope&& envelope) { cast_.post(std::move(envelope)); }),
      workshop(premises, depot, asides, std::bind_front(&Node::tell, this)),
      drained_(std::move(drained)),
      cast_({.premises = premises,
             .journal = journal,
             .workshop = workshop,
             .timers = timers_,
             .deliver = std::bind_front(&Node::deliver, this),
             .hinted = std::bind_front(&Peers::observe, &peers)}) {
  try {
    open();
  } catch (const std::exception&) {
    close();
    throw;
  }
}

void Node::open() {
  premises.records.replay_jobs(std::bind_front(&Depot::observe, &depot));
  for (const Fact& fact : premises.records.standing()) {
    depot.observe(fact);
    peers.recall(fact);
    books.observe(fact);
    holdings.observe(fact);
  }
  depot.sweep();
  collector.start();

  premises.network.receive(Channel::kControl, std::bind_front(&Node::receive, this));
  premises.network.pace(std::bind_front(&Backlog::is_ahead, &cast_.backlog()));
  cast_.open(recipes());
  premises.network.start();
  timers_.run([this] { follow_roster(); });
  timers_.repeat(kRelistPeriod, [this] { relist(); });
  timers_.repeat(kHeadwayPeriod, [this] { workshop.repeat_headway(); });
  timers_.repeat(kForgettingPeriod, [this] { forget_reservations(); });

  timers_.repeat(kReadingPeriod, [this] {
    const MachineUse use = meter_.read();
    tell(RoleKind::kResource, Readings{use.processor, use.memory, workshop.shared_load()});
  });
}

void Node::open_to_commands() {
  open_desks(control_, *this);
  control_.start(premises.folder.path());
}

/// Each part stops before those that it calls.
void Node::close() {
  control_.stop();
  tell(RoleKind::kInformationServer, Quit{});
  peers.await_farewell();
  timers_.close();
  cast_.close();
  workshop.close();
  journal.close();
  collector.close();
  premises.network.stop();
  depot.close();
}

std::vector<RoleRecipe> Node::recipes() {
  const NodeSettings& settings = premises.settings;
  const Charter charter{.party = premises.self,
                        .informant = premises.self,
                        .rules = std::make_shared<const Rules>(settings.rules),
                        .credit_limit = settings.credit_limit,
                        .buys_and_sells = true};
  const auto catalogue = std::make_shared<const Catalogue>(standard_catalogue());
  const Means means{.ceiling = settings.ceiling,
                    .overtime = settings.overtime,
                    .attempts_above = static_cast<std::uint32_t>(unpredictable_number()) / 2};
  Introductions introductions;
  if (premises.introducer) {
    introductions.seeds.push_back(premises.introducer->party);
  }
  const auto brief_server_again = [this] {
    timers_.run([this] { follow_roster(); });
    deliver({broker_of(premises.self), information_server_of(premises.self), Subscribe{}});
  };
  return {
      {RoleKind::kInformationServer, [=] { return make_gossip_server(charter, introductions); },
       brief_server_again},
      {RoleKind::kResource,
       [=, this] { return make_resource(charter, workshop.listing(), kNodeLookahead, *catalogue); },
       [this] { workshop.abandon_all(); }},
      {RoleKind::kMetaBroker, [=] { return make_meta_broker(charter, *catalogue); }},
      {RoleKind::kBroker, [=] { return make_broker(charter, means, *catalogue); }},
  };
}

void Node::tell(RoleKind role, Message message) {
  cast_.post({{premises.self}, {premises.self, role}, std::move(message)});
}

void Node::receive(const Delivery& delivery) {
  std::vector<Envelope> envelopes =
      read_envelopes(delivery.bytes, delivery.from, premises.self, delivery.shift);
  for (Envelope& envelope : envelopes) {
    // Trade that cannot be recorded is not begun.
    if (!journal.failing() || envelope.to.role == RoleKind::kInformationServer) {
      deliver(std::move(envelope));
    }
  }
  cast_.backlog().charge(delivery.from, envelopes.size(), delivery.bytes.size());
}

void Node::deliver(Envelope&& envelope) {
  if (std::holds_alternative<Result>(envelope.message) && envelope.to.role == RoleKind::kBroker) {
    collector.receive(std::move(envelope));
  } else if (const auto* publish = std::get_if<Publish>(&envelope.message);
             publish != nullptr && envelope.to.role == RoleKind::kBroker) {
    auto directory = publish->directory;
    cast_.post(std::move(envelope));
    peers.note_published(std::move(directory));
  } else {
    cast_.post(std::move(envelope));
  }
}

void Node::hear(Party from, const Aside& aside) {
  if (const auto* peek = std::get_if<Peek>(&aside)) {
    workshop.peek(from, *peek);
  } else if (const auto* printed = std::get_if<Printed>(&aside)) {
    bulletin.pass_on(from, *printed);
  } else {
    collector.note_headway(from, std::get<Headway>(aside));
  }
}

void Node::on_commit(const std::vector<DatedFact>& facts) {
  for (const auto& [time, fact] : facts) {
    workshop.observe(fact);
    depot.observe(fact);
    collector.observe(fact);
    books.observe(fact);
    holdings.observe(fact);
    bulletin.observe(fact);
    if (std::holds_alternative<Left>(fact)) {
      drained_();
    }
  }
}

void Node::follow_roster() {
  const auto roster = premises.membership.roster();
  for (const auto& [party, member] : roster->members()) {
    if (member.revoked && party == premises.self) {
      log_warning("this node was revoked, and the other members no longer trade with it");
    } else if (member.revoked) {
      tell(RoleKind::kInformationServer, Ban{party});
    }
  }
  relist();
}

void Node::reunite(Party peer) {
  tell(RoleKind::kBroker, Reunion{peer});
  tell(RoleKind::kResource, Reunion{peer});
}

void Node::forget_reservations() {
  const Time now = premises.clock.now();
  std::vector<Fact> facts = holdings.farewells(now);
  std::vector<Envelope> no_mail;
  journal.append(now, facts, no_mail);
}

void Node::relist() {
  if (auto listing = workshop.relist()) {
    tell(RoleKind::kResource, Relist{std::move(listing)});
  }
}

}  // namespace gridmarket::nodes
