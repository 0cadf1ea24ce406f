// Late binding, on the buyer's side: a task stays here, advertised, until a resource has room.
#include <fmt/core.h>

#include <algorithm>

#include "actors/broker/binding/bids.hpp"
#include "actors/broker/binding/binding.hpp"
#include "actors/broker/binding/idle_search.hpp"
#include "actors/broker/binding/open_advert.hpp"
#include "market/values/units.hpp"

namespace gridmarket {
namespace {

/// An array is advertised to as many resources as it has tasks, up to this.
constexpr std::size_t kWidestAdvertising = 1024;
/// Each pause before new sellers are drawn is this many times the last.
constexpr int kPauseGrowth = 4;
constexpr Duration kLongestAdvertPause = 365 * 24h;
/// An advert is repeated at least this often, in case it was lost on its way to a busy seller. An
/// idle one is found sooner, through the registry.
constexpr int kLeasesPerAdvert = 20;
/// How many jobs of higher priority are tried on a seller that calls for one of lower.
constexpr int kMostJobsPreferred = 8;

/// When the result would be back, were a task offered at `offered` and started on arrival.
Time result_time(const Job& job, const Listing& seller, Time offered) {
  return offered + 2 * seller.latency + seller.run_limit(job.demand(), offered);
}

/// Whether a task that is advertised now could still be in time there.
bool could_be_in_time(const Job& job, const Listing& seller, Time now) {
  return job.demand().open_ended() ||
         result_time(job, seller, now + 2 * seller.latency) <= job.demand().deadline;
}

class LateBinding final : public Binding {
 public:
  explicit LateBinding(BrokerState& broker) : broker_(broker), search_(broker) {}

  void place(JobId id, Context& context) override { advertise(id, context); }
  void lost(JobId id, Context& context) override { advertise(id, context); }
  bool sellers_queue() const override { return false; }

  /// A seller that is busy will call again only when it has room, so the advert can stay. After any
  /// other refusal, advertising at once would bring the same call and the same refusal.
  void refused(JobId id, Party seller, Cause cause, Context& context) override {
    Job* job = broker_.task_table.find_waiting(id);
    if (job == nullptr || !broker_.keep_waiting(*job, cause, context)) {
      drop(id, context);
      return;
    }
    if (cause == Cause::kBusy) {
      advertise(id, context);
      return;
    }
    OpenAdvert& advert = advert_of(*job);
    decline(id, advert, seller, cause, context);
    advert.pause = broker_.rules->retry;
    plan_next_round(*job, advert, context);
  }

  void drop(JobId id, Context& context) override {
    if (const OpenAdvert* advert = find_in(adverts_, id)) {
      for (const Recipient& recipient : advert->recipients) {
        if (recipient.left > 0) {
          context.send(resource_of(recipient.party), Withdraw{id});
        }
      }
      search_.forget(advert->rank);
      adverts_.erase(id);
    }
  }

  void receive(const Message& message, Address from, Context& context) override {
    deliver(*this, message, from, context);
  }

  void on(const Call& call, Address resource, Context& context) {
    const auto [job, advert, recipient, seller] = look_up(call.job, resource.party);
    if (job == nullptr) {
      context.send(resource, Withdraw{call.job});
      return;
    }
    if (prefer_higher_priority(*job, *seller, context)) {
      // The seller frees the room, and calls again in its new order.
      context.send(resource, Withdraw{call.job});
      recipient->called = 0;
      OpenAdvert::send(*job, *seller, *recipient, context);
      return;
    }
    const Time finish = result_time(*job, *seller, context.now());
    recipient->called =
        std::min(recipient->called + std::min(call.count, job->waiting()), job->waiting());
    recipient->price = call.price;
    recipient->called_at = context.now() - seller->latency;
    recipient->rank = broker_.selection->rank(
        {*seller, call.price, 0, finish, call.power, context.now()}, context.random());

    const bool all_called = std::ranges::all_of(advert->recipients, &Recipient::called);
    const bool plenty = job->waiting() >= std::uint64_t{call.count} * advert->recipients.size();
    const bool urgent = finish + (advert->gather_until - context.now()) > job->demand().deadline;
    if (all_called || plenty || urgent || call.price == Price{} ||
        context.now() >= advert->gather_until) {
      grant(*job, *advert, context);
    } else if (!std::exchange(advert->gathering, true)) {
      context.wake(advert->gather_until, {Alarm::kGathered, call.job});
    }
  }

  void on(const Defer& defer, Address resource, Context& context) {
    const auto [job, advert, recipient, seller] = look_up(defer.job, resource.party);
    if (job == nullptr) {
      return;
    }
    if (defer.ask > Price{}) {
      const Cause cause =
          defer.ask > broker_.ceiling_for(job->demand().bid) ? Cause::kPrice : Cause::kBudget;
      if (!broker_.keep_waiting(*job, cause, context)) {
        drop(defer.job, context);
      }
      return;
    }
    const bool may_evict = seller->free_to(broker_.party) || job->demand().bid > Price{};
    recipient->evictable = may_evict ? defer.evictable : 0;
    if (defer.start != kNever) {
      recipient->start = defer.start;
      advert->grant_claim(*job, *broker_.directory, *recipient, context);
    }
    if (defer.gap != kForever) {
      advert->booked = true;
      broker_.task_table.explain(*job, booking_in_the_way(*seller, defer.gap), context);
    }
    if (advert->searched && recipient->evictable > 0) {
      advert->ask_for_evictions(*job, *broker_.directory, context);
    }
  }

  /// Advertises just enough of the waiting jobs to fill the idle cores.
  void on(const IdleSellers& news, Address /*registry*/, Context& context) {
    std::vector<IdleSeller> idle = news.sellers;
    if (!broker_.directory || idle.empty()) {
      return;
    }
    std::ranges::sort(idle, {}, &IdleSeller::party);
    idle.erase(std::ranges::unique(idle, {}, &IdleSeller::party).begin(), idle.end());
    // Brokers that get the same list should not all try the same seller.
    std::ranges::rotate(idle, idle.begin() + random_below(context.random(), idle.size()));
    std::erase_if(idle, [&](const IdleSeller& seller) {
      return broker_.directory->find(seller.party) == nullptr;
    });
    std::vector<IdleSeller> tried;
    for (auto next = search_.jobs().begin(); next != search_.jobs().end() && !idle.empty();
         ++next) {
      if (const Job* job = broker_.task_table.find_waiting(next->second)) {
        advertise_to_idle(*job, idle, tried, context);
      }
    }
    search_.note_answer(tried, patience_, context);
  }

  void on(const Timer& timer, Address /*host*/, Context& context) {
    if (timer.alarm == Alarm::kRenewSearch) {
      search_.renew(context);
      return;
    }
    if (timer.alarm == Alarm::kFindIdle) {
      for (const JobId id : search_.review(context)) {
        after_search(id, context);
      }
      return;
    }
    OpenAdvert* advert = find_in(adverts_, timer.job);
    Job* job = broker_.task_table.find_waiting(timer.job);
    if (advert == nullptr || job == nullptr) {
      return;
    }
    if (timer.alarm == Alarm::kGathered) {
      grant(*job, *advert, context);
    } else if (timer.alarm == Alarm::kReadvertise && timer.serial == advert->round) {
      advertise(timer.job, context);
    }
  }

 private:
  /// What a seller's answer to an advert is about.
  struct Subject {
    Job* job = nullptr;
    OpenAdvert* advert = nullptr;
    Recipient* recipient = nullptr;
    const Listing* seller = nullptr;
  };

  /// All null unless the job waits, and the seller is present and holds its advert.
  Subject look_up(JobId id, Party party) {
    OpenAdvert* advert = find_in(adverts_, id);
    Job* job = broker_.task_table.find_waiting(id);
    Recipient* recipient = advert != nullptr ? advert->recipient(party) : nullptr;
    const Listing* seller = broker_.directory ? broker_.directory->find(party) : nullptr;
    return job != nullptr && recipient != nullptr && seller != nullptr
               ? Subject{job, advert, recipient, seller}
               : Subject{};
  }

  OpenAdvert& advert_of(const Job& job) {
    OpenAdvert& advert = adverts_[job.id()];
    advert.rank = job.rank();
    return advert;
  }

  /// A job that does not bid keeps its budget to itself, until it has had to turn a call down.
  Price ceiling_to_show(const Job& job, const OpenAdvert& advert, const Listing& seller,
                        Time now) const {
    const bool shown = advert.declines > 0 || job.demand().bid > Price{};
    return shown ? broker_.most_payable(job, seller, now) : Price::unlimited();
  }

  static Reason booking_in_the_way(const Listing& seller, Duration gap) {
    const Duration fits = in_whole_units(gap);
    const std::string remedy =
        fits > 0s ? fmt::format("; when last asked, a --time of up to {} would have fitted",
                                to_string(fits))
                  : "";
    return because(Cause::kBooked,
                   fmt::format("{} has idle cores, but they are booked{}", seller.name, remedy));
  }

  /// A fresh draw, the party's own resource, and the sellers that hold a claim.
  std::vector<const Listing*> choose_sellers(const Job& job, std::vector<const Listing*> sellers,
                                             const OpenAdvert& advert, Time now) const {
    const auto add = [&](Party party) {
      if (const Listing* seller = broker_.eligible(job, party, now);
          seller != nullptr && std::ranges::count(sellers, seller) == 0) {
        sellers.push_back(seller);
      }
    };
    add(broker_.party);
    for (const Recipient& recipient : advert.recipients) {
      if (recipient.claims) {
        add(recipient.party);
      }
    }
    return sellers;
  }

  /// Sends the advert to a fresh choice of sellers, and withdraws it from the others.
  void advertise(JobId id, Context& context) {
    Job* job = broker_.task_table.find_waiting(id);
    if (job == nullptr) {
      drop(id, context);
      return;
    }
    const Time now = context.now();
    const std::size_t reach = std::max<std::size_t>(
        broker_.rules->quotes, std::min<std::size_t>(job->waiting(), kWidestAdvertising));
    const auto& drawn = broker_.draw(*job, reach, context);
    job = broker_.task_table.find_waiting(id);
    if (job == nullptr) {
      drop(id, context);
      return;
    }
    OpenAdvert& advert = advert_of(*job);
    const std::vector<const Listing*> sellers = choose_sellers(*job, drawn, advert, now);
    // A bid wins its place and sets others' prices, so its user must be able to pay it.
    if (advert.round == 0 && broker_.rules->auction != "none" && !sellers.empty() &&
        refuse_overbid(broker_, *job, sellers, context)) {
      drop(id, context);
      return;
    }
    std::vector<Recipient> recipients;
    recipients.reserve(sellers.size());
    Duration slowest{};
    const Degrees degrees = broker_.matching.degrees(*job, sellers);
    for (std::size_t place = 0; const Listing* seller : sellers) {
      const double degree = degrees[place++];
      if (!could_be_in_time(*job, *seller, now)) {
        continue;
      }
      Recipient* known = advert.recipient(seller->party);
      Recipient& recipient = recipients.emplace_back(known != nullptr ? std::exchange(*known, {})
                                                                      : Recipient{seller->party});
      recipient.degree = degree;
      recipient.claims |= sellers.size() <= job->waiting();
      recipient.ceiling = ceiling_to_show(*job, advert, *seller, now);
      OpenAdvert::send(*job, *seller, recipient, context);
      slowest = std::max(slowest, seller->latency);
    }
    for (const Recipient& former : std::exchange(advert.recipients, std::move(recipients))) {
      if (former.left > 0) {
        context.send(resource_of(former.party), Withdraw{id});
      }
    }
    const Duration window = 2 * slowest + broker_.rules->call_window;
    if (advert.round == 0) {
      advert.gather_until = now + window;
    }
    // The calls that are gathered until the window ends come first.
    patience_ = window + 1ms;
    advert.searched = false;
    advert.booked = false;
    search_.watch(id, patience_, context);
    advert.pause = next_pause(*job, advert, now);
    plan_next_round(*job, advert, context);
  }

  /// Takes the cores that the job could use out of `idle`, and notes their sellers in `tried`.
  void advertise_to_idle(const Job& job, std::vector<IdleSeller>& idle,
                         std::vector<IdleSeller>& tried, Context& context) {
    std::int64_t tasks = job.waiting();
    for (auto next = idle.begin(); next != idle.end() && tasks > 0;) {
      const Listing& seller = *broker_.directory->find(next->party);
      const int width = job.demand_on(seller).cores;
      if (width <= next->cores && advertise_to(job, seller, context)) {
        if (std::ranges::count(tried, next->party, &IdleSeller::party) == 0) {
          tried.push_back(*next);
        }
        const auto taken = static_cast<int>(std::min<std::int64_t>(tasks, next->cores / width));
        tasks -= taken;
        next->cores -= taken * width;
      }
      next = next->cores == 0 ? idle.erase(next) : std::next(next);
    }
  }

  /// Adds a seller to the job's recipients. Returns false if it cannot take the job, or has had the
  /// advert within a lease.
  bool advertise_to(const Job& job, const Listing& seller, Context& context) {
    const Time now = context.now();
    OpenAdvert* const open = find_in(adverts_, job.id());
    if (open == nullptr) {
      return false;
    }
    OpenAdvert& advert = *open;
    Recipient* recipient = advert.recipient(seller.party);
    if ((recipient != nullptr && recipient->left > 0 &&
         now < later_by(recipient->advertised, broker_.rules->leases(1))) ||
        among(advert.declined, seller.party) || !could_be_in_time(job, seller, now) ||
        broker_.eligible(job, seller.party, now) == nullptr) {
      return false;
    }
    if (recipient == nullptr) {
      recipient = &advert.recipients.emplace_back(Recipient{seller.party});
      recipient->degree = broker_.matching.degrees(job, {&seller})[0];
    }
    recipient->ceiling = ceiling_to_show(job, advert, seller, now);
    OpenAdvert::send(job, seller, *recipient, context);
    return true;
  }

  /// Tells a caller of the jobs with a higher priority that it has not heard of. Returns whether
  /// there were any.
  bool prefer_higher_priority(const Job& job, const Listing& seller, Context& context) {
    bool told = false;
    auto next = search_.jobs().begin();
    for (int tries = 0; tries < kMostJobsPreferred && next != search_.jobs().end() &&
                        next->first < job.rank().first;
         ++tries, ++next) {
      const Job* higher = broker_.task_table.find_waiting(next->second);
      told |= higher != nullptr && advertise_to(*higher, seller, context);
    }
    return told;
  }

  /// No idle core has been found for the job.
  void after_search(JobId id, Context& context) {
    Job& job = *broker_.task_table.find(id);
    OpenAdvert* advert = find_in(adverts_, id);
    if (advert == nullptr || advert->recipients.empty()) {
      return;
    }
    advert->searched = true;
    advert->ask_for_evictions(job, *broker_.directory, context);
    const auto drains = [&](const Recipient& recipient) {
      const Listing* seller = broker_.directory->find(recipient.party);
      return seller != nullptr && seller->draining;
    };
    if (std::ranges::all_of(advert->recipients, drains)) {
      broker_.task_table.explain(job, {Cause::kDraining}, context);
    } else if (!advert->booked && advert->declined.empty() && !for_want_of_money(job.waits.cause)) {
      broker_.task_table.explain(job, {Cause::kBusy}, context);
    }
  }

  /// A new draw helps a task whose sellers are stuck with long work, which shows once it has waited
  /// far longer than the last task placed. A task whose deadline is near needs none, as it rises to
  /// the head of their queues by itself.
  Duration next_pause(const Job& job, OpenAdvert& advert, Time now) const {
    const Rules& rules = *broker_.rules;
    const Duration pause =
        std::max(std::min(kPauseGrowth * advert.pause, kLongestAdvertPause), rules.retry);
    if (!std::exchange(advert.declined, {}).empty() || advert.recipients.empty()) {
      return std::min({pause, broker_.longest_pause(job, now), rules.leases(1)});
    }
    const Time urgent = job.demand().urgent_from();
    return std::min(now >= urgent
                        ? kForever
                        : std::min(std::max(pause, kPauseGrowth * last_wait_), urgent - now + 1s),
                    rules.leases(kLeasesPerAdvert));
  }

  void plan_next_round(const Job& job, OpenAdvert& advert, Context& context) {
    advert.round = ++rounds_;
    const Time next = std::min(context.now() + advert.pause, broker_.last_chance(job) + 1us);
    context.wake(next, {Alarm::kReadvertise, job.id(), advert.round});
  }

  /// Answers every call, the best first.
  void grant(Job& job, OpenAdvert& advert, Context& context) {
    const JobId id = job.id();
    advert.gathering = false;
    Cause obstacle_met = Cause::kNone;
    while (job.waiting() > 0) {
      const auto best = std::ranges::min_element(advert.recipients, {}, &Recipient::order);
      if (best == advert.recipients.end() || best->called == 0) {
        break;
      }
      if (const Cause obstacle = answer(job, *best, context); obstacle != Cause::kNone) {
        obstacle_met = obstacle;
        decline(id, advert, best->party, obstacle, context);
      }
    }
    if (job.waiting() == 0 ||
        (obstacle_met != Cause::kNone && !broker_.keep_waiting(job, obstacle_met, context))) {
      drop(id, context);
      return;
    }
    advert.trim_claims(job, *broker_.directory, context);
    if (obstacle_met == Cause::kNone) {
      broker_.task_table.explain(job, {Cause::kBusy}, context);
    } else if (advert.pause > broker_.longest_pause(job, context.now())) {
      advert.pause = broker_.rules->retry;
      plan_next_round(job, advert, context);
    }
  }

  /// Offers a caller what it called for, and returns what stopped that.
  Cause answer(Job& job, Recipient& caller, Context& context) {
    const Listing* seller = broker_.directory->find(caller.party);
    if (seller == nullptr) {
      return Cause::kSellersDown;
    }
    for (; caller.called > 0 && job.waiting() > 0; --caller.called) {
      const Terms terms = broker_.terms(job, *seller, caller.price, caller.price, context.now());
      if (terms.obstacle != Cause::kNone) {
        return terms.obstacle;
      }
      context.record(Decided{context.now() - caller.called_at});
      last_wait_ = context.now() - job.submission().time;
      broker_.task_table.offer(job, *seller, terms, context);
      search_.note_offer(caller.party, job.demand_on(*seller).cores);
      caller.left -= caller.left > 0 ? 1 : 0;
    }
    return Cause::kNone;
  }

  static void decline(JobId id, OpenAdvert& advert, Party seller, Cause cause, Context& context) {
    advert.declined.push_back(seller);
    if (std::erase_if(advert.recipients,
                      [&](const Recipient& recipient) { return recipient.party == seller; }) > 0) {
      context.send(resource_of(seller),
                   Withdraw{id, for_want_of_money(cause) ? ++advert.declines : 0});
    }
  }

  BrokerState& broker_;
  IdMap<JobId, OpenAdvert> adverts_;
  IdleSearch search_;
  /// How long the latest advert took to be answered, at most.
  Duration patience_{};
  std::uint32_t rounds_ = 0;
  /// How long the task that was offered last had waited.
  Duration last_wait_{};
};

}  // namespace

std::unique_ptr<Binding> make_late_binding(BrokerState& broker) {
  return std::make_unique<LateBinding>(broker);
}

}  // namespace gridmarket
