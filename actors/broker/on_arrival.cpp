// Binding on arrival: quotes, then offers from the best quote down, then a pause and a new round.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <deque>

#include "actors/broker/binding.hpp"

namespace gridmarket {
namespace {

/// How long a quote may take beyond its round trip.
constexpr Duration kQuotePatience = 1s;
/// The backlog's pause doubles up to this many times `retry`.
constexpr int kLongestBacklogPause = 16;

class OnArrival final : public Binding {
 public:
  explicit OnArrival(Desk& desk) : desk_(desk), backlog_pause_(desk.rules->retry) {}

  void place(JobId id, Context& context) override {
    if (!searches_.contains(id)) {
      ask(id, context);
    }
  }

  void accepted(JobId id, Context& context) override {
    const Search* search = find_in(searches_, id);
    if (search == nullptr || search->phase != Phase::kOffering) {
      return;
    }
    const bool from_backlog = search->from_backlog;
    ask(id, context);
    if (from_backlog) {
      backlog_pause_ = desk_.rules->retry;
      poll_backlog(context);
    }
  }

  void refused(JobId id, Party /*seller*/, Cause cause, Context& context) override {
    Search* search = find_in(searches_, id);
    if (search == nullptr) {
      ask(id, context);
    } else if (search->phase == Phase::kOffering) {
      search->setback = cause;
      offer_to_best(id, *search, context);
    }
  }

  void lost(JobId id, Context& context) override { ask(id, context); }

  void drop(JobId id, Context& /*context*/) override { searches_.erase(id); }

  void receive(const Message& message, Address from, Context& context) override {
    deliver(*this, message, from, context);
  }

  void on(const Quote& quote, Address resource, Context& context) {
    Search* search = find_in(searches_, quote.job);
    if (search == nullptr || search->round != quote.round || search->phase != Phase::kAsking) {
      return;
    }
    const auto asked = std::ranges::find(search->asked, resource.party, &Asked::party);
    if (asked == search->asked.end() || std::exchange(asked->answered, true)) {
      return;
    }
    if (quote.refusal != Cause::kNone || quote.finish > search->deadline) {
      search->setback = quote.refusal == Cause::kNone ? Cause::kBusy : quote.refusal;
    } else {
      const Prospect prospect{*asked->listing, quote.price, quote.load, quote.finish};
      asked->price = quote.price;
      asked->rank = desk_.selection->rank(prospect, context.random());
    }
    if (--search->awaited == 0) {
      offer_to_best(quote.job, *search, context);
    }
  }

  void on(const Timer& timer, Address /*host*/, Context& context) {
    if (timer.alarm == Alarm::kBacklog) {
      backlog_armed_ = false;
      backlog_pause_ = std::min(2 * backlog_pause_, kLongestBacklogPause * desk_.rules->retry);
      poll_backlog(context);
      return;
    }
    Search* search = timer.alarm == Alarm::kSearch ? find_in(searches_, timer.job) : nullptr;
    if (search == nullptr || search->round != timer.serial) {
      return;
    }
    if (search->phase == Phase::kAsking) {
      offer_to_best(timer.job, *search, context);
    } else if (search->phase == Phase::kPausing) {
      ask(timer.job, context);
    }
  }

 private:
  enum class Phase : std::uint8_t { kAsking, kOffering, kPausing, kInBacklog };

  struct Asked {
    Party party = kNobody;
    const Listing* listing = nullptr;
    Price price;
    /// Infinite unless it is still worth an offer.
    double rank = HUGE_VAL;
    bool answered = false;
  };

  /// For one task at a time of each job.
  struct Search {
    Phase phase = Phase::kAsking;
    Cause setback = Cause::kSellersDown;
    bool from_backlog = false;
    std::uint32_t round = 0;
    std::size_t awaited = 0;
    Time deadline;
    /// Keeps the listings alive.
    std::shared_ptr<const Directory> directory;
    boost::container::small_vector<Asked, 8> asked;
  };

  void ask(JobId id, Context& context, bool from_backlog = false) {
    Job* job = desk_.docket.find_waiting(id);
    if (job == nullptr) {
      searches_.erase(id);
      return;
    }
    const auto& sellers = desk_.draw(*job, desk_.rules->quotes, context);
    Search& search = searches_[id];
    search = {.from_backlog = from_backlog,
              .round = ++rounds_,
              .awaited = sellers.size(),
              .directory = desk_.directory};
    if (sellers.empty()) {
      pause(id, search, context);
      return;
    }
    search.deadline = job->demand().deadline;
    Duration slowest{};
    for (const Listing* seller : sellers) {
      search.asked.push_back({seller->party, seller});
      slowest = std::max(slowest, seller->latency);
      context.send(resource_of(seller->party), Inquiry{id, search.round, job->demand_on(*seller)});
    }
    context.wake(context.now() + 2 * slowest + kQuotePatience, {Alarm::kSearch, id, search.round});
  }

  void offer_to_best(JobId id, Search& search, Context& context) {
    search.phase = Phase::kOffering;
    Job* job = desk_.docket.find_waiting(id);
    while (job != nullptr) {
      Asked& best = *std::ranges::min_element(search.asked, {}, &Asked::rank);
      if (std::exchange(best.rank, HUGE_VAL) == HUGE_VAL) {
        desk_.keep_waiting(*job, search.setback, context);
        break;
      }
      const Listing& seller = *best.listing;
      const Terms terms = desk_.terms(*job, seller, best.price, seller.max_price, context.now());
      if (terms.obstacle == Cause::kNone) {
        desk_.docket.offer(*job, seller, terms, context);
        return;
      }
      search.setback = terms.obstacle;
    }
    pause(id, search, context);
  }

  /// A task with a deadline tries again by itself. Those without take turns in a backlog, so that
  /// however many wait, the broker polls for one.
  void pause(JobId id, Search& search, Context& context) {
    const Job* job = desk_.docket.find_waiting(id);
    if (job == nullptr) {
      searches_.erase(id);
    } else if (job->demand().deadline != kNever) {
      search = {.phase = Phase::kPausing, .round = ++rounds_};
      context.wake(context.now() + desk_.rules->retry, {Alarm::kSearch, id, search.round});
    } else {
      search = {.phase = Phase::kInBacklog};
      backlog_.push_back(id);
    }
    arm_backlog(context);
  }

  void arm_backlog(Context& context) {
    if (!backlog_.empty() && !std::exchange(backlog_armed_, true)) {
      context.wake(context.now() + backlog_pause_, {Alarm::kBacklog});
    }
  }

  void poll_backlog(Context& context) {
    while (!backlog_.empty()) {
      const JobId id = backlog_.front();
      backlog_.pop_front();
      if (const Search* search = find_in(searches_, id);
          search != nullptr && search->phase == Phase::kInBacklog) {
        ask(id, context, true);
        break;
      }
    }
    arm_backlog(context);
  }

  Desk& desk_;
  IdMap<JobId, Search> searches_;
  std::uint32_t rounds_ = 0;
  std::deque<JobId> backlog_;
  Duration backlog_pause_;
  bool backlog_armed_ = false;
};

}  // namespace

std::unique_ptr<Binding> make_on_arrival_binding(Desk& desk) {
  return std::make_unique<OnArrival>(desk);
}

}  // namespace gridmarket
