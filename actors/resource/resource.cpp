// The resource: quotes, accepts or refuses, has the work run, and bills for it.
#include "actors/information/partners.hpp"
#include "actors/pulse.hpp"
#include "actors/resource/booking/booth.hpp"
#include "actors/resource/contracts.hpp"
#include "actors/resource/neighbours.hpp"
#include "actors/resource/noticeboard.hpp"
#include "actors/resource/registration.hpp"
#include "actors/resource/reporter.hpp"
#include "market/books/want_of_money.hpp"

namespace gridmarket {
namespace {

constexpr int kRenewalsPerLease = 3;
/// Work called ahead that has not started within this many lookaheads goes back to its buyer.
constexpr int kLookaheadsBeforeReturn = 5;

class Resource final : public Role {
 public:
  Resource(const Charter& charter, std::shared_ptr<const Listing> listing, Duration lookahead,
           const Catalogue& catalogue)
      : capacity_(std::move(listing), *charter.rules, catalogue),
        neighbours_(charter, capacity_),
        reprice_on_(charter.rules->reprice_on),
        lookahead_(lookahead),
        till_(charter),
        contracts_(till_, charter.rules->lease),
        noticeboard_(capacity_, lookahead),
        bookings_(capacity_, till_, *charter.rules),
        booth_(capacity_, bookings_, charter.rules->lease),
        registration_(charter, capacity_),
        reporter_(charter, capacity_),
        partners_(charter),
        leases_(Alarm::kLeases, charter.rules->lease / kRenewalsPerLease),
        calls_(Alarm::kCalls,
               lookahead > Duration{} ? kLookaheadsBeforeReturn * lookahead : leases_.period()),
        slices_(Alarm::kTimeSlice,
                reprice_on_.time_slice ? charter.rules->time_slice : Duration{}) {}

  void restore(const Fact& fact) override {
    replay(till_, fact);
    replay(contracts_, fact);
    replay(bookings_, fact);
  }

  void start(Context& context) override {
    registration_.declare(context);
    contracts_.report_after_restart(context);
    bookings_.resume(context);
    dispatch(context);
    reprice(true, context);
    keep_timers(context);
    reporter_.report_change(context);
    neighbours_.keep_watch(context);
  }

  void receive(const Message& message, Address from, Context& context) override {
    neighbours_.keep_watch(context);
    // Most messages are inquiries, which change nothing.
    if (const auto* inquiry = std::get_if<Inquiry>(&message)) {
      quote(*inquiry, from, context);
      return;
    }
    if (!deliver(*this, message, from, context)) {
      deliver(reporter_, message, from, context);
      if (deliver(bookings_, message, from, context) || deliver(booth_, message, from, context)) {
        dispatch(context);
        leave_if_drained(context);
        call(context);
      }
      if (deliver(neighbours_, message, from, context)) {
        call(context);
      }
    }
    reporter_.report_change(context);
    if (booth_.enlisted()) {
      booth_.report(context);
    }
  }

  const void* annex() const override { return capacity_.admission.get(); }

  void quote(const Inquiry& inquiry, Address broker, Context& context) const {
    const Time now = context.now();
    const Entry task = capacity_.entry({broker.party}, inquiry.demand, now);
    const Cause closed = capacity_.closed_to(broker.party);
    const Verdict verdict =
        closed == Cause::kNone ? capacity_.judge(task, now) : Verdict{kNever, closed};
    const Time finish = std::min(verdict.finish + capacity_.listing->latency, kNever);
    // Filled in place: copying what has only just been written stalls the processor.
    Message message{std::in_place_type<Quote>};
    auto& answer = std::get<Quote>(message);
    answer.job = inquiry.job;
    answer.round = inquiry.round;
    answer.price = capacity_.price_for(broker.party);
    answer.load = capacity_.load();
    answer.finish = finish;
    answer.refusal = verdict.refusal;
    answer.power = capacity_.power();
    answer.backlog = capacity_.backlog.at(now);
    context.send(broker, std::move(message));
  }

  void on(const Advert& advert, Address broker, Context& context) {
    if (capacity_.closed_to(broker.party) == Cause::kNone) {
      noticeboard_.pin(broker.party, advert, context);
      call(context);
    }
  }

  void on(const Withdraw& withdraw, Address broker, Context& context) {
    noticeboard_.remove(broker.party, withdraw.job);
    call(context);
  }

  void on(const Offer& offer, Address broker, Context& context) {
    const ContractId id{broker.party, offer.attempt};
    if (const Contract* known = contracts_.find(id)) {
      Contracts::report(*known, context);
      return;
    }
    const Time now = context.now();
    const Demand demand = capacity_.listing->tailor(offer.demand, offer.brief.get());
    const Entry task = capacity_.entry(id, demand, now);
    const bool booked = offer.booking != kNoReservation;
    const auto called =
        booked ? std::nullopt : noticeboard_.redeem(id.buyer, id.attempt.task.job, now);
    const Seating seating = booked
                                ? bookings_.seating(offer.booking, task, demand.open_ended(), now)
                                : Seating{.price = called.value_or(capacity_.price_for(id.buyer))};
    Contract contract = draft(id, offer, demand, seating, now);
    if (const Cause refusal = check(offer, task, contract, seating, now); refusal != Cause::kNone) {
      contracts_.remember(id);
      if (booked) {
        bookings_.turn_away(id.buyer, offer.booking, context);
        dispatch(context);
      }
      context.send(broker, Refuse{offer.attempt, refusal});
      call(context);
      return;
    }
    const Price price = contract.price;
    contract.called = called.has_value();
    if (booked) {
      bookings_.seat(offer.booking, task);
    } else {
      capacity_.take_on(task, contract.work.limit, now);
    }
    contracts_.open(std::move(contract), context);
    partners_.trade_with(id.buyer, context);
    dispatch(context, &id);
    context.send(broker,
                 Accept{offer.attempt, price, contracts_.find(id)->stage == Stage::kRunning});
    if (called && lookahead_ > Duration{}) {
      calls_.keep(context);
    }
    reprice(reprice_on_.acceptance, context);
    call(context);
  }

  void on(const WorkEnded& ended, Address /*host*/, Context& context) {
    till_.expect_payment(ended.contract.buyer);
    Contract* contract = contracts_.find(ended.contract);
    if (contract != nullptr && contract->stage == Stage::kRunning) {
      running_cores_ -= contract->work.cores;
      capacity_.schedule->vacate(contract->work.own_cores ? contract->work.cores : 0);
      noticeboard_.learn(ended.contract.buyer, ended.contract.attempt.task.job,
                         context.now() - contract->since);
      end(*contract, ended.execution, context);
    }
  }

  void on(const Cancel& cancel, Address broker, Context& context) {
    const ContractId id{broker.party, cancel.attempt};
    Contract* contract = contracts_.find(id);
    if (contract == nullptr) {
      contracts_.remember(id);
      context.send(broker, Result{cancel.attempt, {}, {.ending = Ending::kReturned}});
    } else if (contract->stage == Stage::kEnded) {
      Contracts::report(*contract, context);
    } else {
      stop(*contract, context);
    }
  }

  void on(const Settle& settle, Address broker, Context& context) {
    Contract* contract = contracts_.find({broker.party, settle.attempt});
    if (contract != nullptr && contract->stage == Stage::kEnded) {
      contracts_.close(*contract, settle.total, context);
    } else {
      till_.settle(broker.party, settle.total, {}, {}, context);
      if (contract != nullptr) {
        contract->fenced = true;
        stop(*contract, context);
      } else {
        contracts_.remember({broker.party, settle.attempt});
      }
    }
    keep_timers(context);
    leave_if_drained(context);
  }

  void on(const Chase& chase, Address broker, Context& context) {
    if (const Contract* contract = contracts_.find({broker.party, chase.attempt})) {
      Contracts::report(*contract, context);
    } else {
      const Reason reason = because(Cause::kLost, "its resource no longer has it");
      context.send(broker, Result{chase.attempt, {}, {.ending = Ending::kLost, .reason = reason}});
    }
  }

  void on(const Statement& statement, Address broker, Context& context) {
    till_.file(statement, broker.party, context);
    keep_timers(context);
  }

  void on(const SetLimit& limit, Address /*owner*/, Context& context) {
    till_.set_limit(limit.peer, limit.limit, context);
  }

  void on(const Counterflow& flow, Address /*broker*/, Context& /*context*/) {
    till_.set_counterflow(flow.peer, flow.total);
  }

  void on(const KeepAlive& probe, Address server, Context& context) {
    registration_.answer(probe, server, load(), context);
  }

  void on(const Relist& relist, Address /*owner*/, Context& context) {
    capacity_.listing = relist.listing;
    capacity_.gauge.relist(*relist.listing);
    capacity_.schedule->widen(relist.listing->cores);
    dispatch(context);
    registration_.declare(context);
    reprice(true, context);
  }

  void on(const Readings& readings, Address /*host*/, Context& context) {
    const double before = load();
    capacity_.gauge.take(readings);
    reprice(load() != before, context);
  }

  void on(const Drain& /*drain*/, Address /*owner*/, Context& context) {
    capacity_.draining = true;
    idle_renewals_ = 0;
    noticeboard_.clear();
    leave_if_drained(context);
  }

  void on(const Timer& timer, Address /*host*/, Context& context) {
    const Time now = context.now();
    if (timer.alarm == Alarm::kSchedule && now >= next_dispatch_) {
      next_dispatch_ = kNever;
      dispatch(context);
      leave_if_drained(context);
    } else if (timer.alarm == Alarm::kTimeSlice) {
      slices_.beat(now);
      reprice(true, context);
    } else if (timer.alarm == Alarm::kKeepAlive) {
      registration_.beat(context);
    } else if (timer.alarm == Alarm::kReport) {
      reporter_.beat(context);
    } else if (timer.alarm == Alarm::kCalls) {
      calls_.beat(now);
      noticeboard_.expire_calls(now);
      return_stale_work(context);
    } else if (timer.alarm == Alarm::kLeases) {
      leases_.beat(now);
      contracts_.renew(context);
      bookings_.repeat_bills(context);
      till_.report(context);
      idle_renewals_ = capacity_.demand() == 0 ? idle_renewals_ + 1 : 0;
      leave_if_drained(context);
    }
    call(context);
  }

 private:
  Contract draft(const ContractId& id, const Offer& offer, const Demand& demand,
                 const Seating& seating, Time now) const {
    const Listing& listing = *capacity_.listing;
    const Price price = seating.price;
    const Duration room =
        std::max(seating.room - listing.staging_time(demand.transfer), Duration{1});
    const Duration allowed = std::min(listing.run_limit(demand, now), room);
    const Duration paid_for =
        demand.open_ended() ? time_bought(offer.allowance, price, demand.cores) : allowed;
    const Duration limit = std::min(allowed, paid_for);
    const Cause limit_cause = paid_for < allowed ? Cause::kBudget : Cause::kTimeLimit;
    const bool priceable = demand.open_ended() || countable(price, demand.cores, limit);
    return {.work = {.contract = id,
                     .cores = demand.cores,
                     .limit = limit,
                     .limit_cause = limit_cause,
                     .brief = offer.brief,
                     .own_cores = offer.booking != kNoReservation},
            .price = price,
            .hold = priceable ? hold_for(price, demand.cores, limit, demand.open_ended())
                              : Money::unlimited(),
            .open_ended = demand.open_ended(),
            .since = now,
            .commission = seating.commission};
  }

  Cause check(const Offer& offer, const Entry& task, const Contract& contract,
              const Seating& seating, Time now) const {
    const Party buyer = task.contract.buyer;
    // A booking was admitted when it was granted.
    const bool booked = offer.booking != kNoReservation;
    if (const Cause closed = booked ? seating.refusal : capacity_.closed_to(buyer);
        closed != Cause::kNone) {
      return closed;
    }
    if (contracts_.remembered(task.contract)) {
      return Cause::kBusy;
    }
    if (!capacity_.listing->obstacle(buyer, offer.demand, or_blank(offer.brief)).empty()) {
      return Cause::kNoMatch;
    }
    if (contract.price > offer.ceiling || contract.hold > offer.allowance) {
      return Cause::kPrice;
    }
    const Cause distrust = till_.check(buyer, contract.hold);
    return distrust != Cause::kNone || booked ? distrust : capacity_.judge(task, now).refusal;
  }

  /// Carries out the schedule's orders. The buyer of `accepting` hears of its start in the Accept.
  void dispatch(Context& context, const ContractId* accepting = nullptr) {
    const double pace = orders_.pace;
    orders_.start.clear();
    orders_.pause.clear();
    const Time next_booking = bookings_.empty() ? kNever : bookings_.dispatch(context);
    const std::vector<ContractId> booked = take_booked_cores();
    capacity_.schedule->dispatch(context.now(), orders_);
    orders_.wake = std::min(orders_.wake, next_booking);
    orders_.start.insert(orders_.start.end(), booked.begin(), booked.end());
    if (orders_.pace != pace) {
      context.set_pace(orders_.pace);
    }
    for (const ContractId& id : orders_.pause) {
      context.pause_work(id);
    }
    for (const ContractId& id : orders_.start) {
      Contract& contract = *contracts_.find(id);
      if (!capacity_.listing->instruments.empty()) {
        contract.work.instruments = bookings_.devices_of(id, context.now());
      }
      context.start_work(contract.work);
      if (std::exchange(contract.stage, Stage::kRunning) == Stage::kQueued) {
        contract.since = context.now();
        running_cores_ += contract.work.cores;
        if (accepting == nullptr || *accepting != id) {
          context.send(broker_of(id.buyer), Started{id.attempt});
        }
      }
    }
    if (orders_.wake < next_dispatch_) {
      next_dispatch_ = orders_.wake;
      context.wake(next_dispatch_, {Alarm::kSchedule});
    }
    while (!bookings_.evicted.empty()) {
      const ContractId id = bookings_.evicted.back();
      bookings_.evicted.pop_back();
      stop(*contracts_.find(id), context);
    }
  }

  /// Returns the booked tasks that can start now. The others wait for late work to end.
  std::vector<ContractId> take_booked_cores() {
    std::vector<ContractId> started;
    std::erase_if(bookings_.starting, [&](const ContractId& id) {
      const bool fits = capacity_.schedule->occupy(contracts_.find(id)->work.cores);
      if (fits) {
        started.push_back(id);
      }
      return fits;
    });
    return started;
  }

  void stop(Contract& contract, Context& context) {
    if (contract.stage == Stage::kRunning) {
      context.stop_work(contract.work.contract);
    } else {
      end(contract, {.ending = Ending::kCancelled, .reason = {Cause::kCancelled}}, context);
    }
  }

  void end(Contract& contract, const Execution& execution, Context& context) {
    const Work& work = contract.work;
    if (!bookings_.unseat(work.contract, work.cores, context)) {
      capacity_.let_go(work.contract, work.cores, work.limit - execution.ran, context.now());
    }
    contracts_.end(contract, execution, context);
    dispatch(context);
    reprice(reprice_on_.completion, context);
    call(context);
  }

  /// What was called ahead is better off wherever a core is free by now.
  void return_stale_work(Context& context) {
    if (lookahead_ == Duration{} || capacity_.demand() == running_cores_) {
      return;
    }
    for (const ContractId& id : contracts_.all()) {
      Contract* contract = contracts_.find(id);
      const bool stale = contract != nullptr && contract->called &&
                         contract->stage == Stage::kQueued &&
                         context.now() - contract->since >= calls_.period();
      if (stale) {
        noticeboard_.learn(id.buyer, id.attempt.task.job, kForever);
        end(*contract, {.ending = Ending::kReturned}, context);
      }
    }
    calls_.keep(context);
  }

  void call(Context& context) {
    if (!noticeboard_.empty()) {
      noticeboard_.call(context);
    }
    keep_timers(context);
  }

  /// Work that is only called ahead is no load.
  double load() const {
    const Schedule& schedule = *capacity_.schedule;
    const double own = lookahead_ > Duration{}
                           ? static_cast<double>(running_cores_) / schedule.cores()
                           : capacity_.load();
    return std::max(own, capacity_.gauge.shared_load());
  }

  void reprice(bool wanted, Context& context) {
    Tariff& tariff = capacity_.tariff;
    const double waiting =
        static_cast<double>(noticeboard_.waiting_cores()) / capacity_.schedule->cores();
    if (wanted && tariff.update(*capacity_.listing, load(), waiting, context.now())) {
      context.record(Priced{tariff.load(), tariff.price()});
    }
    if (tariff.stale(load())) {
      slices_.keep(context);
    }
  }

  void keep_timers(Context& context) {
    if (!contracts_.empty() || till_.has_news() || bookings_.has_bills()) {
      leases_.keep(context);
    }
    if (noticeboard_.awaits_answers()) {
      calls_.keep(context);
    }
  }

  /// It waits about a lease for buyers to collect their results, and keeps the rest on record.
  void leave_if_drained(Context& context) {
    const bool collected = contracts_.empty() || idle_renewals_ > kRenewalsPerLease;
    if (capacity_.draining && collected && bookings_.empty()) {
      registration_.leave(context);
    }
  }

  // First, since they are all that a quote needs.
  Capacity capacity_;
  Neighbours neighbours_;

  RepriceEvents reprice_on_;
  Duration lookahead_;
  Till till_;
  Contracts contracts_;
  Noticeboard noticeboard_;
  Bookings bookings_;
  Booth booth_;
  Registration registration_;
  Reporter reporter_;
  Partners partners_;

  Orders orders_;
  Time next_dispatch_ = kNever;
  std::int64_t running_cores_ = 0;
  Pulse leases_;
  Pulse calls_;
  Pulse slices_;
  int idle_renewals_ = 0;
};

}  // namespace

std::unique_ptr<Role> make_resource(const Charter& charter, std::shared_ptr<const Listing> listing,
                                    Duration lookahead, const Catalogue& catalogue) {
  return std::make_unique<Resource>(charter, std::move(listing), lookahead, catalogue);
}

}  // namespace gridmarket
