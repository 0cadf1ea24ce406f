// Batch binding, on the buyer's side: a task is bid for at the meta-brokers of some resources that
// could run it, and goes to the earliest cores that it is awarded.
#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "actors/broker/binding/bids.hpp"
#include "actors/broker/binding/binding.hpp"

namespace gridmarket {
namespace {

/// An array has at most this many bids out.
constexpr std::int64_t kMostTenders = 256;
/// It holds cores for twice the tasks that the grid can run, and for at least this many.
constexpr std::int64_t kLeastAhead = 64;
/// After a round without an award, the pause doubles up to this many `retry`.
constexpr int kLongestBidPause = 16;
/// Where messages can be lost: a meta-broker that leaves this many bids in a row unanswered is
/// passed over for as many leases.
constexpr int kBidsUnanswered = 3;
constexpr Duration kBidPatience = 1s;
/// A Bid, an Enlist, an Ask, an Allot and an Award.
constexpr int kTripsToAward = 5;

class BatchBinding final : public Binding {
 public:
  explicit BatchBinding(Desk& desk) : desk_(desk) {}

  void place(JobId id, Context& context) override {
    if (Posting* posting = find_in(postings_, id)) {
      posting->resume = {};
    }
    review(id, context);
  }
  void lost(JobId id, Context& context) override { review(id, context); }
  void accepted(JobId /*id*/, Context& /*context*/) override {}

  void ended(const Departure& task, Context& context) override {
    if (task.reservation != kNoReservation && !task.ran) {
      const Job* job = desk_.docket.find_waiting(task.job);
      if (job != nullptr && job->brief().reservation == kNoReservation) {
        postings_[task.job].interrupted.insert(task.reservation);
      }
    }
    if (postings_.contains(task.job)) {
      review(task.job, context);
    }
  }

  void refused(JobId id, Party /*seller*/, Cause cause, Context& context) override {
    postings_[id].setback = cause;
    review(id, context);
  }

  void drop(JobId id, Context& context) override {
    if (const Posting* posting = find_in(postings_, id)) {
      for (const Tender& tender : posting->tenders) {
        retract(tender, context);
        unhold(tender.bid.id, tender.seller, context);
      }
      postings_.erase(id);
    }
  }

  void receive(const Message& message, Address from, Context& context) override {
    deliver(*this, message, from, context);
  }

  void on(const Award& award, Address resource, Context& context) {
    if (Posting* posting = find_in(postings_, award.job);
        posting != nullptr && posting->interrupted.erase(award.id) > 0) {
      posting->tenders.insert(posting->tenders.begin(), Tender{{award.id, award.job}});
    }
    Tender* tender = find(award.job, award.id);
    if (tender == nullptr) {
      // If it is the award that was taken up, the Offer is ahead of this, or will be repeated.
      unhold(award.id, resource.party, context);
      return;
    }
    tender->strike(award.auctioneer);
    if (const Listing* seller = desk_.directory->find(resource.party)) {
      tender->latency = std::max(tender->latency, seller->latency);
    }
    if (tender->seller == kNobody || award.slot.period.start < tender->award.slot.period.start) {
      const Party former = std::exchange(tender->seller, resource.party);
      unhold(award.id, former != resource.party ? former : kNobody, context);
      tender->award = award;
      // The other auctions close within a window, and the task must be there for its start.
      const Time leave = award.slot.period.start - tender->latency;
      const Time latest = context.now() + (award.waits ? desk_.rules->auction_window : 0s);
      tender->decide = std::min({tender->decide, leave, latest});
    } else if (tender->seller != resource.party) {
      unhold(award.id, resource.party, context);
    }
    review(award.job, context);
  }

  void on(const Unallotted& answer, Address meta_broker, Context& context) {
    Tender* tender = find(answer.job, answer.id);
    if (tender == nullptr) {
      return;
    }
    for (Venue& venue : tender->venues) {
      venue.unanswered = venue.party == meta_broker.party ? 0 : venue.unanswered;
    }
    if (answer.cause != Cause::kNone) {
      tender->strike(meta_broker.party);
      tender->setback = answer.cause;
      review(answer.job, context);
    }
  }

  void on(const Timer& timer, Address /*host*/, Context& context) {
    Posting* posting = find_in(postings_, timer.job);
    if (posting != nullptr && context.now() >= posting->wake) {
      posting->wake = kNever;
      review(timer.job, context);
    }
  }

 private:
  /// A meta-broker that has a bid, and has not disposed of it.
  struct Venue {
    Party party = kNobody;
    int unanswered = 1;
  };

  /// The bid for one task.
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing
  struct Tender {
    Bid bid;
    boost::container::small_vector<Venue, 2> venues;
    /// The longest that a message takes to the sellers that were drawn, or that have answered.
    Duration latency{};
    Time repeat = kNever;
    Cause setback = Cause::kSellersDown;
    /// The earliest award so far, and when to take it.
    Party seller = kNobody;
    Award award;
    Time decide = kNever;

    void strike(Party party) {
      venues.erase(std::ranges::remove(venues, party, &Venue::party).begin(), venues.end());
    }
  };

  struct Posting {
    std::vector<Tender> tenders;
    /// The reservations of tasks that were lost. A seller that has restarted awards them again.
    std::set<ReservationId> interrupted;
    /// Why the last tender came to nothing, until that is acted on.
    Cause setback = Cause::kNone;
    /// No new bid goes out before this.
    Time resume;
    Duration pause{};
    Time wake = kNever;
  };

  Tender* find(JobId job, ReservationId id) {
    Posting* posting = find_in(postings_, job);
    if (posting == nullptr) {
      return nullptr;
    }
    const auto id_of = [](const Tender& tender) { return tender.bid.id; };
    const auto tender = std::ranges::find(posting->tenders, id, id_of);
    return tender == posting->tenders.end() ? nullptr : &*tender;
  }

  /// Brings the job's bidding up to date.
  void review(JobId id, Context& context) {
    if (Job* job = desk_.docket.find_waiting(id)) {
      Posting& posting = postings_[id];
      std::erase_if(posting.tenders,
                    [&](Tender& tender) { return conclude(*job, posting, tender, context); });
      if (job->waiting() > 0 && recover(*job, posting, context) && bid(*job, posting, context)) {
        plan(*job, posting, context);
        return;
      }
    }
    drop(id, context);
  }

  /// Returns whether the tender is over.
  bool conclude(Job& job, Posting& posting, Tender& tender, Context& context) {
    if (context.now() >= tender.repeat) {
      repeat(tender, context);
    }
    if (!tender.venues.empty() && context.now() < tender.decide) {
      return false;
    }
    retract(tender, context);
    const Listing* seller = desk_.directory->find(tender.seller);
    Terms terms{.obstacle = tender.setback};
    if (seller != nullptr && job.waiting() > 0) {
      const Price price = tender.award.slot.price;
      terms = desk_.terms(job, *seller, price, price, context.now());
    }
    if (terms.obstacle != Cause::kNone) {
      unhold(tender.bid.id, tender.seller, context);
      posting.setback = terms.obstacle;
      return true;
    }
    terms.booking = tender.bid.id;
    terms.reserved = tender.award.waits;
    desk_.docket.offer(job, *seller, terms, context);
    if (terms.reserved) {
      context.record(lot_fact(terms.booking, job.id(), {tender.seller, "", tender.award.slot},
                              ReservationState::kConfirmed, kNever));
    }
    posting.pause = {};
    return true;
  }

  void repeat(Tender& tender, Context& context) {
    for (const Venue venue : decltype(tender.venues)(tender.venues)) {
      if (venue.unanswered >= kBidsUnanswered) {
        passed_over_[venue.party] = context.now() + kBidsUnanswered * desk_.rules->lease;
        tender.strike(venue.party);
      }
    }
    for (Venue& venue : tender.venues) {
      ++venue.unanswered;
    }
    send(tender, context);
  }

  /// Pauses after a setback. Returns false if the job has been given up.
  bool recover(Job& job, Posting& posting, Context& context) {
    const Cause setback = std::exchange(posting.setback, Cause::kNone);
    if (setback == Cause::kNone) {
      return context.now() <= desk_.last_chance(job) ||
             desk_.keep_waiting(job, job.waits.cause, context);
    }
    if (context.now() >= posting.resume) {
      const Duration retry = desk_.rules->retry;
      posting.pause = std::clamp(2 * posting.pause, retry, kLongestBidPause * retry);
      posting.resume = context.now() + posting.pause;
    }
    return desk_.keep_waiting(job, setback, context);
  }

  /// Bids for more of the job's tasks. Returns false if the job has been given up.
  bool bid(Job& job, Posting& posting, Context& context) {
    const JobId id = job.id();
    const std::int64_t ahead =
        std::max(2 * desk_.directory->cores() / job.demand().cores, kLeastAhead);
    const std::int64_t wanted =
        std::min({std::int64_t{job.waiting()}, kMostTenders, ahead - job.dispatched()});
    while (context.now() >= posting.resume && std::ssize(posting.tenders) < wanted) {
      const auto& sellers = desk_.draw(job, desk_.rules->quotes, context);
      if (sellers.empty()) {
        posting.resume = context.now() + desk_.rules->retry;
        return desk_.docket.find_waiting(id) != nullptr;
      }
      if (const Reason reason = overbid(desk_, job, sellers, context.now());
          reason.cause != Cause::kNone) {
        desk_.docket.give_up(job, Outcome::kUnplaced, reason, context);
        return false;
      }
      // Once the closest matches have failed it, any will do.
      const bool grades = desk_.matching.grades() && posting.pause == Duration{};
      const std::vector<Party> closest =
          grades ? closest_of(desk_, job, sellers) : std::vector<Party>{};
      Tender& tender = posting.tenders.emplace_back(Tender{bid_for(desk_, job, closest, context)});
      for (const Listing* seller : sellers) {
        if (grades && !among(closest, seller->party)) {
          continue;
        }
        tender.latency = std::max(tender.latency, seller->latency);
        const Party venue = auctioneer_of(*seller, context.now());
        if (std::ranges::count(tender.venues, venue, &Venue::party) == 0) {
          tender.venues.push_back({venue});
        }
      }
      send(tender, context);
    }
    return true;
  }

  /// The first that has not been passed over, or else the one whose turn comes first.
  Party auctioneer_of(const Listing& seller, Time now) const {
    if (seller.auctioneers.empty()) {
      return seller.party;
    }
    return std::ranges::min(seller.auctioneers, {}, [&](Party party) {
      const Time* until = find_in(passed_over_, party);
      return until != nullptr ? std::max(*until, now) : now;
    });
  }

  void send(Tender& tender, Context& context) const {
    for (const Venue& venue : tender.venues) {
      context.send(meta_broker_of(venue.party), tender.bid);
    }
    if (desk_.rules->lease > Duration{}) {
      tender.repeat = context.now() + desk_.rules->auction_window + kBidPatience +
                      kTripsToAward * tender.latency;
    }
  }

  void plan(const Job& job, Posting& posting, Context& context) const {
    Time next = std::min(desk_.last_chance(job) + 1us, kNever);
    next = posting.resume > context.now() ? std::min(next, posting.resume) : next;
    for (const Tender& tender : posting.tenders) {
      next = std::min({next, tender.repeat, tender.decide});
    }
    if (next < posting.wake) {
      posting.wake = next;
      context.wake(next, {Alarm::kTenders, job.id()});
    }
  }

  static void retract(const Tender& tender, Context& context) {
    for (const Venue& venue : tender.venues) {
      context.send(meta_broker_of(venue.party), Retract{tender.bid.id});
    }
  }

  static void unhold(ReservationId id, Party seller, Context& context) {
    if (seller != kNobody) {
      context.send(resource_of(seller), Unhold{{id}});
    }
  }

  Desk& desk_;
  IdMap<JobId, Posting> postings_;
  /// Until when.
  IdMap<Party, Time> passed_over_;
};

}  // namespace

std::unique_ptr<Binding> make_batch_binding(Desk& desk) {
  return std::make_unique<BatchBinding>(desk);
}

}  // namespace gridmarket
