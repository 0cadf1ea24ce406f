// Late binding, on the buyer's side: a task stays here, advertised, until a resource has room.
#include <algorithm>

#include "actors/broker/binding/binding.hpp"

namespace gridmarket {
namespace {

/// An array is advertised to as many resources as it has tasks, up to this.
constexpr std::size_t kWidestAdvertising = 1024;
/// Each pause before fresh readers are drawn is this many times the last.
constexpr int kPauseGrowth = 4;
/// While no reader is of use, the pause grows only to this many `retry`.
constexpr int kLongestDeclinedPause = 16;

/// When the result would be back, were a task offered at `offered` and started on arrival.
Time result_time(const Job& job, const Listing& seller, Time offered) {
  return offered + 2 * seller.latency + seller.run_limit(job.demand(), offered);
}

class LateBinding final : public Binding {
 public:
  explicit LateBinding(Desk& desk) : desk_(desk) {}

  void place(JobId id, Context& context) override { advertise(id, true, context); }
  void lost(JobId id, Context& context) override { advertise(id, true, context); }
  void accepted(JobId /*id*/, Context& /*context*/) override {}

  /// A seller that other work has filled since its call will call again only when it has room.
  /// After any other refusal, advertising at once would only bring the same call and refusal.
  void refused(JobId id, Party seller, Cause cause, Context& context) override {
    Job* job = desk_.docket.find_waiting(id);
    if (job == nullptr || !desk_.keep_waiting(*job, cause, context)) {
      drop(id, context);
      return;
    }
    if (cause == Cause::kBusy) {
      advertise(id, true, context);
      return;
    }
    Posting& posting = postings_[id];
    decline(id, posting, seller, context);
    posting.pause = desk_.rules->retry;
    plan_next_round(*job, posting, context);
  }

  void drop(JobId id, Context& context) override {
    if (const Posting* posting = find_in(postings_, id)) {
      for (const Reader& reader : posting->readers) {
        if (reader.left > 0) {
          context.send(resource_of(reader.party), Withdraw{id});
        }
      }
      postings_.erase(id);
    }
  }

  void receive(const Message& message, Address from, Context& context) override {
    deliver(*this, message, from, context);
  }

  void on(const Call& call, Address resource, Context& context) {
    Posting* posting = find_in(postings_, call.job);
    Job* job = desk_.docket.find_waiting(call.job);
    Reader* reader = posting != nullptr ? posting->reader(resource.party) : nullptr;
    const Listing* seller = desk_.directory ? desk_.directory->find(resource.party) : nullptr;
    if (job == nullptr || reader == nullptr || seller == nullptr) {
      // Where no message is lost, a withdrawal is on its way already.
      if (desk_.rules->lease > Duration{} || reader != nullptr) {
        context.send(resource, Withdraw{call.job});
      }
      return;
    }
    const Time finish = result_time(*job, *seller, context.now());
    reader->called =
        std::min(reader->called + std::min(call.count, job->waiting()), job->waiting());
    reader->price = call.price;
    reader->called_at = context.now() - seller->latency;
    reader->rank = desk_.selection->rank(
        {*seller, call.price, 0, finish, call.power, context.now()}, context.random());

    const bool all_called = std::ranges::all_of(posting->readers, &Reader::called);
    const bool plenty = job->waiting() >= std::uint64_t{call.count} * posting->readers.size();
    const bool urgent = finish + (posting->gather_until - context.now()) > job->demand().deadline;
    if (all_called || plenty || urgent || call.price == Price{} ||
        context.now() >= posting->gather_until) {
      grant(*job, *posting, context);
    } else if (!std::exchange(posting->gathering, true)) {
      context.wake(posting->gather_until, {Alarm::kGathered, call.job});
    }
  }

  void on(const Timer& timer, Address /*host*/, Context& context) {
    Posting* posting = find_in(postings_, timer.job);
    Job* job = desk_.docket.find_waiting(timer.job);
    if (posting == nullptr || job == nullptr) {
      return;
    }
    if (timer.alarm == Alarm::kGathered) {
      grant(*job, *posting, context);
    } else if (timer.alarm == Alarm::kReadvertise && timer.serial == posting->round) {
      if (job->waits.cause == Cause::kNone) {
        desk_.docket.explain(*job, {Cause::kBusy}, context);
      }
      advertise(timer.job, desk_.rules->lease > Duration{}, context);
    }
  }

 private:
  /// A resource that holds the advert.
  struct Reader {
    Party party = kNobody;
    /// How many more tasks it believes the job to have.
    std::uint32_t left = 0;
    /// Of its unanswered calls.
    std::uint32_t called = 0;
    Price price;
    double rank = 0;
    Time called_at;
    double degree = 0;

    /// The least comes first: the closest match, and among equals the selection's choice.
    std::pair<double, double> order() const { return {called > 0 ? -degree : 1, rank}; }
  };

  struct Posting {
    std::vector<Reader> readers;
    Time gather_until;
    bool gathering = false;
    /// Whether a call has been turned down since the last advertising.
    bool declined = false;
    std::uint32_t round = 0;
    Duration pause{};

    Reader* reader(Party party) {
      const auto found = std::ranges::find(readers, party, &Reader::party);
      return found == readers.end() ? nullptr : &*found;
    }
  };

  /// Draws a fresh set of readers. Those that stay hear again only if `repeat` is set.
  void advertise(JobId id, bool repeat, Context& context) {
    Job* job = desk_.docket.find_waiting(id);
    if (job == nullptr) {
      drop(id, context);
      return;
    }
    const std::size_t reach = std::max<std::size_t>(
        desk_.rules->quotes, std::min<std::size_t>(job->waiting(), kWidestAdvertising));
    const auto& sellers = desk_.draw(*job, reach, context);
    job = desk_.docket.find_waiting(id);
    if (job == nullptr) {
      drop(id, context);
      return;
    }
    Posting& posting = postings_[id];
    std::vector<Reader> readers;
    readers.reserve(sellers.size());
    Duration slowest{};
    const Degrees degrees = desk_.matching.degrees(*job, sellers);
    for (std::size_t place = 0; const Listing* seller : sellers) {
      const double degree = degrees[place++];
      if (!job->demand().open_ended() &&
          result_time(*job, *seller, context.now() + 2 * seller->latency) >
              job->demand().deadline) {
        continue;
      }
      Reader* known = posting.reader(seller->party);
      Reader& reader = readers.emplace_back(known != nullptr ? std::exchange(*known, {})
                                                             : Reader{seller->party});
      reader.degree = degree;
      if (repeat || known == nullptr) {
        reader.left = job->waiting();
        context.send(resource_of(seller->party),
                     Advert{id, reader.left, job->submission().time, job->demand_on(*seller)});
      }
      slowest = std::max(slowest, seller->latency);
    }
    for (const Reader& former : std::exchange(posting.readers, std::move(readers))) {
      if (former.left > 0) {
        context.send(resource_of(former.party), Withdraw{id});
      }
    }
    if (posting.round == 0) {
      posting.gather_until = context.now() + 2 * slowest + desk_.rules->call_window;
    }
    posting.pause = next_pause(*job, posting);
    plan_next_round(*job, posting, context);
  }

  /// Fresh readers help a task whose own are stuck with long work, which shows once it has waited
  /// far longer than the last one placed. A task with a deadline does without, as it rises to the
  /// top of their boards by itself. Where leases are on, messages get lost, so adverts are
  /// repeated.
  Duration next_pause(const Job& job, Posting& posting) const {
    const Rules& rules = *desk_.rules;
    Duration pause = std::max(kPauseGrowth * posting.pause, rules.retry);
    if (std::exchange(posting.declined, false) || posting.readers.empty()) {
      pause = std::min(pause, kLongestDeclinedPause * rules.retry);
    } else if (job.demand().deadline != kNever) {
      pause = kForever;
    } else {
      pause = std::max(pause, kPauseGrowth * last_wait_);
    }
    return std::min(pause, rules.lease > Duration{} ? rules.lease : kForever);
  }

  void plan_next_round(const Job& job, Posting& posting, Context& context) {
    posting.round = ++rounds_;
    const Time next = std::min(context.now() + posting.pause, desk_.last_chance(job) + 1us);
    context.wake(next, {Alarm::kReadvertise, job.id(), posting.round});
  }

  /// Answers every call, the best first.
  void grant(Job& job, Posting& posting, Context& context) {
    const JobId id = job.id();
    posting.gathering = false;
    Cause setback = Cause::kNone;
    while (job.waiting() > 0) {
      const auto best = std::ranges::min_element(posting.readers, {}, &Reader::order);
      if (best == posting.readers.end() || best->called == 0) {
        break;
      }
      if (const Cause obstacle = answer(job, *best, context); obstacle != Cause::kNone) {
        setback = obstacle;
        decline(id, posting, best->party, context);
      }
    }
    if (job.waiting() == 0 ||
        (setback != Cause::kNone && !desk_.keep_waiting(job, setback, context))) {
      drop(id, context);
    } else if (setback == Cause::kNone) {
      desk_.docket.explain(job, {Cause::kBusy}, context);
    } else if (posting.pause > kLongestDeclinedPause * desk_.rules->retry) {
      posting.pause = desk_.rules->retry;
      plan_next_round(job, posting, context);
    }
  }

  /// Offers a caller what it called for, and returns what stopped that.
  Cause answer(Job& job, Reader& caller, Context& context) {
    const Listing* seller = desk_.directory->find(caller.party);
    if (seller == nullptr) {
      return Cause::kSellersDown;
    }
    for (; caller.called > 0 && job.waiting() > 0; --caller.called) {
      const Terms terms = desk_.terms(job, *seller, caller.price, caller.price, context.now());
      if (terms.obstacle != Cause::kNone) {
        return terms.obstacle;
      }
      context.record(Decided{context.now() - caller.called_at});
      last_wait_ = context.now() - job.submission().time;
      desk_.docket.offer(job, *seller, terms, context);
      caller.left -= caller.left > 0 ? 1 : 0;
    }
    return Cause::kNone;
  }

  static void decline(JobId id, Posting& posting, Party seller, Context& context) {
    posting.declined = true;
    if (std::erase_if(posting.readers,
                      [&](const Reader& reader) { return reader.party == seller; }) > 0) {
      context.send(resource_of(seller), Withdraw{id});
    }
  }

  Desk& desk_;
  IdMap<JobId, Posting> postings_;
  std::uint32_t rounds_ = 0;
  /// Of the task that was offered last.
  Duration last_wait_{};
};

}  // namespace

std::unique_ptr<Binding> make_late_binding(Desk& desk) {
  return std::make_unique<LateBinding>(desk);
}

}  // namespace gridmarket
