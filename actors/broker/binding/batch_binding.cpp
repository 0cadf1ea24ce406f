// Batch binding, on the buyer's side: a task is bid for at the meta-brokers of some resources that
// could run it, and goes to the earliest cores that it is awarded.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <set>

#include "actors/broker/binding/bids.hpp"
#include "actors/broker/binding/binding.hpp"

namespace gridmarket {
namespace {

/// The most bids that one array may have open.
constexpr std::int64_t kMostOpenBids = 256;
/// An array books cores for at most twice the tasks that the grid can run at once, but always for
/// this many.
constexpr std::int64_t kLeastAhead = 64;
/// A meta-broker that leaves this many bids in a row unanswered is passed over for as many leases.
constexpr int kBidsUnanswered = 3;
/// A bid is repeated after the time that its award should take, and this share of a lease more.
constexpr double kLeasesPerRepeat = 1.0 / 15;
/// The messages that lead to an award: Bid, Enlist, Ask, Allot and Award.
constexpr int kTripsToAward = 5;

class BatchBinding final : public Binding {
 public:
  explicit BatchBinding(BrokerState& broker) : broker_(broker) {}

  void place(JobId id, Context& context) override {
    if (JobBids* bids = find_in(jobs_, id)) {
      bids->resume = {};
    }
    update(id, context);
  }
  void lost(JobId id, Context& context) override { update(id, context); }
  bool bids() const override { return true; }

  void ended(const Departure& task, Context& context) override {
    if (task.reservation != kNoReservation && !task.ran) {
      const Job* job = broker_.task_table.find_waiting(task.job);
      if (job != nullptr && job->spec().reservation == kNoReservation) {
        jobs_[task.job].interrupted.insert(task.reservation);
      }
    }
    if (jobs_.contains(task.job)) {
      update(task.job, context);
    }
  }

  void refused(JobId id, Party /*seller*/, Cause cause, Context& context) override {
    jobs_[id].failure = cause;
    update(id, context);
  }

  void drop(JobId id, Context& context) override {
    if (const JobBids* bids = find_in(jobs_, id)) {
      for (const OpenBid& open_bid : bids->open_bids) {
        retract(open_bid, context);
        unhold(open_bid.bid.id, open_bid.seller, context);
      }
      jobs_.erase(id);
    }
  }

  void receive(const Message& message, Address from, Context& context) override {
    deliver(*this, message, from, context);
  }

  void on(const Award& award, Address resource, Context& context) {
    if (JobBids* bids = find_in(jobs_, award.job);
        bids != nullptr && bids->interrupted.erase(award.id) > 0) {
      bids->open_bids.insert(bids->open_bids.begin(),
                             OpenBid{.bid = {award.id, award.job}, .resumed = true});
    }
    OpenBid* open_bid = find(award.job, award.id);
    if (open_bid == nullptr) {
      // We no longer want this award. If it is a repeat of one that we took, our Offer is ahead of
      // the Unhold, or will be repeated.
      unhold(award.id, resource.party, context);
      return;
    }
    open_bid->remove_target(award.auctioneer);
    if (const Listing* seller = broker_.directory->find(resource.party)) {
      open_bid->latency = std::max(open_bid->latency, seller->latency);
    }
    if (open_bid->seller == kNobody ||
        award.slot.period.start < open_bid->award.slot.period.start) {
      const Party former = std::exchange(open_bid->seller, resource.party);
      unhold(award.id, former != resource.party ? former : kNobody, context);
      open_bid->award = award;
      // The other auctions close within a window, and the task must be there for its start.
      const Time leave = award.slot.period.start - open_bid->latency;
      const Time latest = context.now() + (award.waits ? broker_.rules->auction_window : 0s);
      open_bid->decide = std::min({open_bid->decide, leave, latest});
    } else if (open_bid->seller != resource.party) {
      unhold(award.id, resource.party, context);
    }
    update(award.job, context);
  }

  void on(const Unallotted& answer, Address meta_broker, Context& context) {
    OpenBid* open_bid = find(answer.job, answer.id);
    if (open_bid == nullptr) {
      return;
    }
    for (BidTarget& target : open_bid->targets) {
      target.unanswered = target.party == meta_broker.party ? 0 : target.unanswered;
    }
    if (answer.cause != Cause::kNone) {
      open_bid->remove_target(meta_broker.party);
      open_bid->failure = answer.cause;
      update(answer.job, context);
    }
  }

  void on(const Timer& timer, Address /*host*/, Context& context) {
    JobBids* bids = find_in(jobs_, timer.job);
    if (bids != nullptr && context.now() >= bids->wake) {
      bids->wake = kNever;
      update(timer.job, context);
    }
  }

 private:
  /// A meta-broker that has been sent a bid, and has neither allotted nor refused it.
  struct BidTarget {
    Party party = kNobody;
    int unanswered = 1;
  };

  /// The bid for one task.
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing
  struct OpenBid {
    Bid bid;
    boost::container::small_vector<BidTarget, 2> targets;
    /// The longest that a message takes to the sellers that were drawn, or that have answered.
    Duration latency{};
    Time repeat = kNever;
    Cause failure = Cause::kSellersDown;
    /// The earliest award so far, and when to take it.
    Party seller = kNobody;
    Award award;
    Time decide = kNever;
    /// A restarted seller has awarded the task its old place in line, without a new bid.
    bool resumed = false;

    void remove_target(Party party) {
      targets.erase(std::ranges::remove(targets, party, &BidTarget::party).begin(), targets.end());
    }
  };

  struct JobBids {
    std::vector<OpenBid> open_bids;
    /// The reservations of tasks that were lost. A seller that has restarted awards them again.
    std::set<ReservationId> interrupted;
    /// Why the last bid failed. It is cleared once the job has paused for it.
    Cause failure = Cause::kNone;
    /// No new bid goes out before this.
    Time resume;
    Duration pause{};
    Time wake = kNever;
  };

  OpenBid* find(JobId job, ReservationId id) {
    JobBids* bids = find_in(jobs_, job);
    if (bids == nullptr) {
      return nullptr;
    }
    const auto id_of = [](const OpenBid& open_bid) { return open_bid.bid.id; };
    const auto open_bid = std::ranges::find(bids->open_bids, id, id_of);
    return open_bid == bids->open_bids.end() ? nullptr : &*open_bid;
  }

  /// Brings the job's bidding up to date.
  void update(JobId id, Context& context) {
    if (Job* job = broker_.task_table.find_waiting(id)) {
      JobBids& bids = jobs_[id];
      std::erase_if(bids.open_bids,
                    [&](OpenBid& open_bid) { return conclude(*job, bids, open_bid, context); });
      if (job->waiting() > 0 && pause_after_failure(*job, bids, context) &&
          bid(*job, bids, context)) {
        set_timer(*job, bids, context);
        return;
      }
    }
    drop(id, context);
  }

  /// Returns whether the bid is over.
  bool conclude(Job& job, JobBids& bids, OpenBid& open_bid, Context& context) {
    if (context.now() >= open_bid.repeat) {
      repeat(open_bid, context);
    }
    if (!open_bid.targets.empty() && context.now() < open_bid.decide) {
      return false;
    }
    retract(open_bid, context);
    const Listing* seller = broker_.directory->find(open_bid.seller);
    Terms terms{.obstacle = open_bid.failure};
    // The task that would go next may have been lost there since the bid went out.
    const bool avoided =
        !open_bid.resumed && among(broker_.sellers_to_avoid(job, context.now()), open_bid.seller);
    if (seller != nullptr && job.waiting() > 0 && !avoided) {
      const Price price = open_bid.award.slot.price;
      terms = broker_.terms(job, *seller, price, price, context.now());
    }
    if (terms.obstacle != Cause::kNone) {
      unhold(open_bid.bid.id, open_bid.seller, context);
      bids.failure = terms.obstacle;
      return true;
    }
    terms.booking = open_bid.bid.id;
    terms.reserved = open_bid.award.waits;
    broker_.task_table.offer(job, *seller, terms, context);
    if (terms.reserved) {
      context.record(lot_fact(terms.booking, job.id(), {open_bid.seller, "", open_bid.award.slot},
                              ReservationState::kConfirmed, kNever));
    }
    bids.pause = {};
    return true;
  }

  void repeat(OpenBid& open_bid, Context& context) {
    for (const BidTarget target : decltype(open_bid.targets)(open_bid.targets)) {
      if (target.unanswered >= kBidsUnanswered) {
        passed_over_[target.party] =
            later_by(context.now(), broker_.rules->leases(kBidsUnanswered));
        open_bid.remove_target(target.party);
      }
    }
    for (BidTarget& target : open_bid.targets) {
      ++target.unanswered;
    }
    send(open_bid, context);
  }

  /// Pauses after a failure. Returns false if the job has been given up.
  bool pause_after_failure(Job& job, JobBids& bids, Context& context) {
    const Cause failure = std::exchange(bids.failure, Cause::kNone);
    if (failure == Cause::kNone) {
      return context.now() <= broker_.last_chance(job) ||
             broker_.keep_waiting(job, job.waits.cause, context);
    }
    if (context.now() >= bids.resume) {
      const Duration retry = broker_.rules->retry;
      // A price may fall at any moment, while a full grid seldom empties in time.
      const Duration longest = for_want_of_money(failure)
                                   ? broker_.longest_pause(job, context.now())
                                   : kLongestPauseInRetries * retry;
      bids.pause = std::clamp(2 * bids.pause, retry, longest);
      bids.resume = context.now() + bids.pause;
    }
    return broker_.keep_waiting(job, failure, context);
  }

  /// Bids for more of the job's tasks. Returns false if the job has been given up.
  bool bid(Job& job, JobBids& bids, Context& context) {
    const JobId id = job.id();
    const std::int64_t ahead =
        std::max(2 * broker_.directory->cores() / job.demand().cores, kLeastAhead);
    const std::int64_t wanted =
        std::min({std::int64_t{job.waiting()}, kMostOpenBids, ahead - job.dispatched()});
    while (context.now() >= bids.resume && std::ssize(bids.open_bids) < wanted) {
      const auto& sellers = broker_.draw(job, broker_.rules->quotes, context);
      if (sellers.empty()) {
        bids.resume = context.now() + broker_.rules->retry;
        return broker_.task_table.find_waiting(id) != nullptr;
      }
      if (refuse_overbid(broker_, job, sellers, context)) {
        return false;
      }
      // Once the closest matches have failed it, any will do.
      const bool grades = broker_.matching.grades() && bids.pause == Duration{};
      const std::vector<Party> closest =
          grades ? closest_of(broker_, job, sellers) : std::vector<Party>{};
      OpenBid& open_bid =
          bids.open_bids.emplace_back(OpenBid{bid_for(broker_, job, closest, context)});
      for (const Listing* seller : sellers) {
        if (grades && !among(closest, seller->party)) {
          continue;
        }
        open_bid.latency = std::max(open_bid.latency, seller->latency);
        const Party target = auctioneer_of(*seller, context.now());
        if (std::ranges::count(open_bid.targets, target, &BidTarget::party) == 0) {
          open_bid.targets.push_back({target});
        }
      }
      send(open_bid, context);
    }
    return true;
  }

  /// Chooses the seller's first auctioneer that is not being passed over, or else the one that will
  /// return soonest.
  Party auctioneer_of(const Listing& seller, Time now) const {
    if (seller.auctioneers.empty()) {
      return seller.party;
    }
    return std::ranges::min(seller.auctioneers, {}, [&](Party party) {
      const Time* until = find_in(passed_over_, party);
      return until != nullptr ? std::max(*until, now) : now;
    });
  }

  void send(OpenBid& open_bid, Context& context) const {
    for (const BidTarget& target : open_bid.targets) {
      context.send(meta_broker_of(target.party), open_bid.bid);
    }
    const Rules& rules = *broker_.rules;
    const Time due = context.now() + rules.auction_window + kTripsToAward * open_bid.latency;
    open_bid.repeat = later_by(due, rules.leases(kLeasesPerRepeat));
  }

  void set_timer(const Job& job, JobBids& bids, Context& context) const {
    Time next = std::min(broker_.last_chance(job) + 1us, kNever);
    next = bids.resume > context.now() ? std::min(next, bids.resume) : next;
    for (const OpenBid& open_bid : bids.open_bids) {
      next = std::min({next, open_bid.repeat, open_bid.decide});
    }
    if (next < bids.wake) {
      bids.wake = next;
      context.wake(next, {Alarm::kOpenBids, job.id()});
    }
  }

  static void retract(const OpenBid& open_bid, Context& context) {
    for (const BidTarget& target : open_bid.targets) {
      context.send(meta_broker_of(target.party), Retract{open_bid.bid.id});
    }
  }

  static void unhold(ReservationId id, Party seller, Context& context) {
    if (seller != kNobody) {
      context.send(resource_of(seller), Unhold{{id}});
    }
  }

  BrokerState& broker_;
  IdMap<JobId, JobBids> jobs_;
  /// The meta-brokers that have not answered, and until when each is passed over.
  IdMap<Party, Time> passed_over_;
};

}  // namespace

std::unique_ptr<Binding> make_batch_binding(BrokerState& broker) {
  return std::make_unique<BatchBinding>(broker);
}

}  // namespace gridmarket
