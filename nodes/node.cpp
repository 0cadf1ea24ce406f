#include "nodes/node.hpp"

#include "actors/information/information_server.hpp"
#include "actors/meta_broker/meta_broker.hpp"
#include "nodes/hosting/role_mail.hpp"
#include "nodes/log.hpp"
#include "protocols/wire.hpp"

namespace gridmarket::nodes {
namespace {

/// How often the back end is asked whether its capacity has changed.
constexpr Duration kRelistPeriod = 5s;
constexpr Duration kInputRequestPeriod = 5s;
constexpr Duration kReadingPeriod = 2s;
constexpr Duration kContentRemovalPeriod = 1min;
constexpr Duration kForgettingPeriod = 1h;

}  // namespace

Node::Node(const StartOptions& start_options, std::function<void()> must_stop)
    : environment(start_options,
                  [this] {
                    peers.note_roster_change();
                    timers_.run([this] { follow_roster(); });
                  }),
      host_messages(environment, std::bind_front(&Node::on_host_message, this)),
      journal(environment.folder.journal(),
              {.committed = std::bind_front(&Node::on_commit, this),
               .send = std::bind_front(post_mail, std::ref(environment.network))}),
      collector(environment, job_blobs, notifier, std::bind_front(&Node::tell, this)),
      input_gatherer(environment, job_blobs, collector, std::bind_front(&Node::tell, this)),
      worker(environment, job_blobs, host_messages, std::bind_front(&Node::tell, this)),
      must_stop_(std::move(must_stop)),
      supervisor_({.environment = environment,
                   .journal = journal,
                   .timers = timers_,
                   .twin_detector = twin_detector,
                   .start_work = std::bind_front(&Worker::start, &worker),
                   .stop_work = std::bind_front(&Worker::stop, &worker),
                   .fetch_result = std::bind_front(&Collector::fetch, &collector),
                   .deliver = std::bind_front(&Node::deliver, this),
                   .observe_hint = std::bind_front(&Peers::observe, &peers)}) {
  try {
    open();
  } catch (const std::exception&) {
    close();
    throw;
  }
}

void Node::open() {
  environment.records.replay_jobs(std::bind_front(&JobBlobs::observe, &job_blobs));
  for (const Fact& fact : environment.records.standing()) {
    job_blobs.observe(fact);
    if (const auto* ended = std::get_if<JobEnded>(&fact)) {
      job_blobs.recall_failed(environment.records.job(ended->job).value().submission);
    }
    peers.recall(fact);
    books.observe(fact);
    reservation_cache.observe(fact);
  }
  job_blobs.sweep();
  collector.start();

  environment.network.receive(Channel::kControl, std::bind_front(&Node::receive, this));
  environment.network.pace(std::bind_front(&Backlog::is_ahead, &supervisor_.backlog()));
  supervisor_.open(recipes());
  environment.network.start();
  timers_.run([this] { follow_roster(); });
  timers_.repeat(kRelistPeriod, [this] { relist(); });
  timers_.repeat(kInputRequestPeriod, [this] { worker.repeat_input_requests(); });
  timers_.repeat(kContentRemovalPeriod, [this] { shared_sources.remove_unused(); });
  timers_.repeat(kForgettingPeriod, [this] { forget_reservations(); });

  timers_.repeat(kReadingPeriod, [this] {
    const std::optional<MachineUse> remote = worker.remote_use();
    const MachineUse use = remote ? *remote : meter_.read();
    tell(RoleKind::kResource, Readings{use.processor, use.memory, remote ? use.processor : 0});
  });
}

std::optional<std::string> Node::fault() const {
  const std::scoped_lock lock(fault_mutex_);
  return fault_;
}

void Node::fail(const std::string& cause) {
  const std::scoped_lock lock(fault_mutex_);
  fault_ = cause;
  must_stop_();
}

/// Each part is stopped before the parts that it calls.
void Node::close() {
  control.stop();
  // Peers must not hear that this node has gone while its twin is still there.
  if (!fault()) {
    tell(RoleKind::kInformationServer, Quit{});
    peers.await_own_departure();
  }
  timers_.close();
  supervisor_.close();
  worker.close();
  journal.close();
  collector.close();
  input_gatherer.close();
  environment.network.stop();
  job_blobs.close();
}

std::vector<RoleRecipe> Node::recipes() {
  const NodeSettings& settings = environment.settings;
  if (!settings.substitution.empty()) {
    log_notice(settings.substitution);
  }
  const RoleConfig config{.party = environment.self,
                          .informant = environment.self,
                          .rules = std::make_shared<const Rules>(settings.rules),
                          .credit_limit = settings.credit_limit,
                          .shared_ledger = std::make_shared<Ledger>(settings.credit_limit)};
  const auto catalogue = std::make_shared<const Catalogue>(standard_catalogue());
  const Funds funds{.ceiling = settings.ceiling,
                    .overtime = settings.overtime,
                    .attempts_above = static_cast<std::uint32_t>(unpredictable_number()) / 2,
                    .longest_silence = settings.overtime};
  Introductions introductions;
  if (environment.introducer) {
    introductions.seeds.push_back(environment.introducer->party);
  }
  const auto resubscribe = [this] {
    timers_.run([this] { follow_roster(); });
    deliver({broker_of(environment.self), information_server_of(environment.self), Subscribe{}});
  };
  return {
      {RoleKind::kInformationServer, [=] { return make_gossip_server(config, introductions); },
       resubscribe},
      {RoleKind::kResource,
       [=, this] { return make_resource(config, worker.listing(), *catalogue); },
       [this] {
         worker.abandon_all();
         timers_.run([this] { follow_roster(); });
       }},
      {RoleKind::kMetaBroker, [=] { return make_meta_broker(config, *catalogue); }},
      {RoleKind::kBroker, [=] { return make_broker(config, funds, *catalogue); }},
  };
}

void Node::tell(RoleKind role, Message message) {
  supervisor_.post({{environment.self}, {environment.self, role}, std::move(message)});
}

void Node::receive(const Delivery& delivery) {
  std::vector<Envelope> envelopes =
      read_envelopes(delivery.bytes, delivery.from, environment.self, delivery.shift);
  for (Envelope& envelope : envelopes) {
    // While the journal fails, only gossip is delivered, because a trade could not be recorded.
    if (!journal.failing() || envelope.to.role == RoleKind::kInformationServer) {
      deliver(std::move(envelope));
    }
  }
  supervisor_.backlog().charge(delivery.from, envelopes.size(), delivery.bytes.size());
}

void Node::deliver(Envelope&& envelope) {
  if (const auto* publish = std::get_if<Publish>(&envelope.message);
      publish != nullptr && envelope.to.role == RoleKind::kBroker) {
    auto directory = publish->directory;
    supervisor_.post(std::move(envelope));
    peers.note_published(std::move(directory));
  } else {
    supervisor_.post(std::move(envelope));
  }
}

void Node::on_host_message(Party from, const HostMessage& host_message) {
  if (const auto* request = std::get_if<OutputRequest>(&host_message)) {
    worker.request_output(from, *request);
  } else if (const auto* printed = std::get_if<OutputReply>(&host_message)) {
    notifier.pass_on(from, *printed);
  } else if (const auto* wanted = std::get_if<InputWanted>(&host_message)) {
    input_relay.hear(from, *wanted);
  } else {
    worker.give_input(from, std::get<InputPiece>(host_message));
  }
}

void Node::on_commit(const std::vector<DatedFact>& facts) {
  for (const auto& [time, fact] : facts) {
    worker.observe(fact);
    job_blobs.observe(fact);
    shared_sources.observe(fact);
    collector.observe(fact);
    input_gatherer.observe(fact);
    books.observe(fact);
    warn_of_moves(fact);
    reservation_cache.observe(fact);
    notifier.observe(fact);
    if (std::holds_alternative<Left>(fact)) {
      must_stop_();
    }
  }
}

void Node::warn_of_moves(const Fact& fact) const {
  const auto* changed = std::get_if<ReservationChanged>(&fact);
  if (changed == nullptr || changed->reservation->notice.cause == Cause::kNone) {
    return;
  }
  const Reservation& now = *changed->reservation;
  const auto before = reservation_cache.find(now.id);
  if (!before || to_string(before->notice) != to_string(now.notice)) {
    log_warning("reservation " + to_string(now.id) + ": " + to_string(now.notice));
  }
}

void Node::follow_roster() {
  const auto roster = environment.membership.roster();
  auto owners = std::make_shared<IdMap<Party, Party>>();
  for (const auto& [party, member] : roster->members()) {
    if (member.owner != party) {
      (*owners)[party] = member.owner;
    }
    if (member.revoked && party == environment.self) {
      log_warning("this node was revoked, and the other members no longer trade with it");
    } else if (member.revoked) {
      tell(RoleKind::kInformationServer, Ban{party});
    }
  }
  tell(RoleKind::kResource, Owners{std::move(owners)});
  relist();
}

void Node::on_peer_reconnected(Party peer) {
  tell(RoleKind::kBroker, PeerReconnected{peer});
  tell(RoleKind::kResource, PeerReconnected{peer});
}

void Node::forget_reservations() {
  const Time now = environment.clock.now();
  std::vector<Fact> facts = reservation_cache.farewells(now);
  std::vector<Envelope> no_mail;
  journal.append(now, facts, no_mail);
}

void Node::relist() {
  if (auto listing = worker.relist()) {
    tell(RoleKind::kResource, Relist{std::move(listing)});
  }
}

}  // namespace gridmarket::nodes
