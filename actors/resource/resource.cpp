// The resource: quotes, accepts or refuses, has the work run, and bills for it.
#include "actors/information/partners.hpp"
#include "actors/periodic_timer.hpp"
#include "actors/resource/booking/auction_client.hpp"
#include "actors/resource/idle_reporter.hpp"
#include "actors/resource/neighbours.hpp"
#include "actors/resource/offer_admission.hpp"
#include "actors/resource/registration.hpp"
#include "actors/resource/reporter.hpp"
#include "actors/resource/work_dispatcher.hpp"

namespace gridmarket {
namespace {

constexpr int kRenewalsPerLease = 3;
/// Work called ahead that has not started within this many lookaheads goes back to its buyer.
constexpr int kLookaheadsBeforeReturn = 5;
constexpr Duration kShortestCallsPeriod = 500ms;
/// A task is given up once its buyer has sent nothing of its inputs for this long.
constexpr Duration kLongestInputSilence = 60s;
/// How long a resource that shuts down waits for its buyers to settle, once its work has stopped.
/// It waits longer for a buyer that has a checkpoint to fetch.
constexpr Duration kShutdownPatience = 2s;
constexpr Duration kCheckpointPatience = 30s;

class Resource final : public Role {
 public:
  Resource(const RoleConfig& config, std::shared_ptr<const Listing> listing,
           const Catalogue& catalogue)
      : capacity_(std::move(listing), *config.rules, catalogue),
        neighbours_(config, capacity_),
        reprice_on_(config.rules->reprice_on),
        leases_(Alarm::kLeases, config.rules->leases(1.0 / kRenewalsPerLease)),
        calls_(Alarm::kCalls,
               std::max(kLookaheadsBeforeReturn * config.rules->lookahead, kShortestCallsPeriod)),
        slices_(Alarm::kTimeSlice, reprice_on_.time_slice ? config.rules->time_slice : Duration{}),
        receivables_(config),
        contracts_(receivables_, fair_share_),
        preemption_(capacity_, contracts_, *config.rules),
        advert_queue_(capacity_, fair_share_, preemption_, *config.rules),
        bookings_(capacity_, receivables_, config.rules),
        auction_client_(capacity_, bookings_, *config.rules),
        reporter_(config, capacity_),
        idle_reporter_(config),
        partners_(config),
        registration_(config, capacity_) {}

  void restore(const Fact& fact) override {
    replay(receivables_, fact);
    replay(contracts_, fact);
    replay(bookings_, fact);
  }

  void start(Context& context) override {
    receivables_.start();
    registration_.declare(context);
    contracts_.report_after_restart(context);
    bookings_.resume(context);
    dispatch(context);
    reprice(true, context);
    keep_timers(context);
    reporter_.report_change(context);
    report_idle_cores(context);
    neighbours_.keep_watch(context);
  }

  [[gnu::flatten]] void receive(const Message& message, Address from, Context& context) override {
    neighbours_.keep_watch(context);
    // Most messages are inquiries, which commit us to nothing.
    if (const auto* inquiry = std::get_if<Inquiry>(&message)) {
      const Quote quote = capacity_.quote(*inquiry, from.party, context.now());
      if (quote.refusal == Cause::kBusy) {
        capacity_.tariff.pricing().note_refusal();
      }
      context.send(from, quote);
    } else {
      act_on(message, from, context);
    }
  }

  [[gnu::noinline]] void act_on(const Message& message, Address from, Context& context) {
    if (!deliver(*this, message, from, context)) {
      deliver(reporter_, message, from, context);
      if (deliver(bookings_, message, from, context) ||
          deliver(auction_client_, message, from, context)) {
        dispatch(context);
        leave_if_drained(context);
        call(context);
      }
      if (deliver(neighbours_, message, from, context)) {
        call(context);
      }
    }
    reporter_.report_change(context);
    report_idle_cores(context);
    if (auction_client_.enlisted()) {
      auction_client_.report(context);
    }
  }

  void on(const Advert& advert, Address broker, Context& context) {
    if (capacity_.closed_to(broker.party) == Cause::kNone) {
      idle_reporter_.note_advert(advert.demand.cores, bookings_.free_cores());
      advert_queue_.add(broker.party, advert, context);
      call(context);
    }
  }

  void on(const Withdraw& withdraw, Address broker, Context& context) {
    if (withdraw.declines > 0) {
      capacity_.tariff.pricing().note_decline(withdraw.declines == 1);
    }
    advert_queue_.remove(broker.party, withdraw.job, context.now());
    call(context);
  }

  void on(const Offer& offer, Address broker, Context& context) {
    const ContractId id{broker.party, offer.attempt};
    if (const Contract* known = contracts_.find(id)) {
      Contracts::report(*known, context);
      return;
    }
    std::unique_ptr<Contract> draft = offer_admission_.admit(id, offer, context);
    if (!draft) {
      if (offer.booking != kNoReservation) {
        dispatch(context);
      }
      call(context);
      return;
    }
    const Contract& contract = contracts_.open(std::move(draft), context);
    partners_.trade_with(id.buyer, context);
    dispatch(context, &id);
    if (contract.progress == TaskState::kStageIn) {
      // A lease accepts the offer too, and can say more.
      Contracts::report(contract, context);
    } else {
      context.send(broker, Accept{offer.attempt, contract.price, contract.runs()});
    }
    reprice(reprice_on_.acceptance, context);
    call(context);
  }

  void on(const WorkProgress& progress, Address /*host*/, Context& context) {
    Contract* contract = contracts_.find(progress.contract);
    if (contract != nullptr && contract->state == TaskState::kActive && !contract->runs() &&
        !contract->given_up() && !contract->evicted()) {
      contract->progress = progress.state;
      contract->execution.reason = progress.reason;
      Contracts::report(*contract, context);
    }
  }

  /// Cores are idle while a task waits for its inputs, so the first failure ends the attempt.
  void on(const TransferReport& report, Address /*host*/, Context& context) {
    Contract* contract = contracts_.find(report.contract);
    if (contract == nullptr || contract->state != TaskState::kActive || contract->evicted()) {
      return;
    }
    const Duration silence = std::min(report.status.silence, context.now() - contract->since);
    if (report.status.has_failed() || silence >= kLongestInputSilence) {
      contract->execution.reason =
          because(Cause::kLost, "cannot fetch its inputs: " + report.status.reason);
      context.stop_work(report.contract);
    }
  }

  void on(const WorkEnded& ended, Address /*host*/, Context& context) {
    Contract* contract = contracts_.find(ended.contract);
    if (contract == nullptr || contract->state != TaskState::kActive) {
      return;
    }
    const Execution& execution = contract->given_up() ? contract->execution : ended.execution;
    const Duration held = context.now() - contract->since;
    dispatcher_.vacate(contract->work);
    advert_queue_.learn(ended.contract.buyer, ended.contract.attempt.task.job, held);
    if (execution.ending == Ending::kLost) {
      advert_queue_.note_idling(ended.contract.buyer, contract->work.cores, held, context.now());
      calls_.keep(context);
    }
    if (execution.ending == Ending::kCancelled && (contract->evicted() || execution.checkpointed)) {
      Execution handed_back = execution;
      handed_back.ending = Ending::kReturned;
      handed_back.reason = contract->evicted() ? contract->execution.reason : execution.reason;
      end(*contract, handed_back, context);
    } else {
      end(*contract, execution, context);
    }
    if (capacity_.shutting_down) {
      leave_if_drained(context);
    }
  }

  void on(const Cancel& cancel, Address broker, Context& context) {
    const ContractId id{broker.party, cancel.attempt};
    Contract* contract = contracts_.find(id);
    if (contract == nullptr) {
      contracts_.remember(id);
      context.send(broker, Result{cancel.attempt, {}, {.ending = Ending::kReturned}});
    } else if (contract->state == TaskState::kDone) {
      Contracts::report(*contract, context);
    } else {
      stop(*contract, context);
    }
  }

  void on(const Settle& settle, Address broker, Context& context) {
    Contract* contract = contracts_.find({broker.party, settle.attempt});
    if (contract != nullptr && contract->state == TaskState::kDone) {
      contracts_.close(*contract, settle.total, context);
    } else {
      receivables_.settle(broker.party, settle.total, {}, {}, context);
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

  void on(const StatusQuery& query_status, Address broker, Context& context) {
    if (const Contract* contract = contracts_.find({broker.party, query_status.attempt})) {
      Contracts::report(*contract, context);
    } else {
      const Reason reason = because(Cause::kLost, "its resource no longer has it");
      context.send(broker,
                   Result{query_status.attempt, {}, {.ending = Ending::kLost, .reason = reason}});
    }
  }

  void on(const Statement& statement, Address broker, Context& context) {
    receivables_.file(statement, broker.party, context);
  }

  void on(const SetLimit& limit, Address /*owner*/, Context& context) {
    receivables_.set_limit(limit.peer, limit.limit, context);
  }

  void on(const PeerReconnected& reconnected, Address /*host*/, Context& context) const {
    receivables_.remind(reconnected.peer, context);
  }

  void on(const KeepAlive& probe, Address server, Context& context) {
    registration_.answer(probe, server, load(), context);
  }

  void on(const Relist& relist, Address /*owner*/, Context& context) {
    capacity_.relist(relist.listing);
    dispatch(context);
    registration_.declare(context);
    reprice(true, context);
    call(context);
  }

  void on(const Readings& readings, Address /*host*/, Context& context) {
    const double before = load();
    capacity_.load_meter.take(readings);
    reprice(load() != before, context);
    call(context);
  }

  void on(const Drain& /*drain*/, Address /*owner*/, Context& context) {
    close_for_work(context);
    leave_if_drained(context);
  }

  void on(const Shutdown& /*shutdown*/, Address /*owner*/, Context& context) {
    close_for_work(context);
    capacity_.shutting_down = true;
    // Those that wait go first, or they would start on the cores of the others.
    for (const TaskState state : {TaskState::kPending, TaskState::kActive}) {
      for (const ContractId& id : contracts_.all()) {
        if (Contract* contract = contracts_.find(id);
            contract != nullptr && contract->state == state) {
          evict(*contract, because(Cause::kEvicted, "its seller was shut down"), context);
        }
      }
    }
    leave_if_drained(context);
  }

  void on(const Owners& owners, Address /*host*/, Context& /*context*/) {
    fair_share_.set_owners(owners);
  }

  void on(const Timer& timer, Address /*host*/, Context& context) {
    const Time now = context.now();
    if (timer.alarm == Alarm::kSchedule && dispatcher_.wake(now)) {
      dispatch(context);
      leave_if_drained(context);
    } else if (timer.alarm == Alarm::kTimeSlice) {
      slices_.beat(now);
      reprice(true, context);
      preemption_.evict_underbids();
    } else if (timer.alarm == Alarm::kKeepAlive) {
      registration_.beat(context);
    } else if (timer.alarm == Alarm::kRenewSearch) {
      idle_reporter_.renew(now);
    } else if (timer.alarm == Alarm::kGiveWay) {
      preemption_.give_way(context);
    } else if (timer.alarm == Alarm::kShutdown) {
      leave_if_drained(context);
    } else if (timer.alarm == Alarm::kReport) {
      reporter_.beat(context);
    } else if (timer.alarm == Alarm::kCalls) {
      calls_.beat(now);
      advert_queue_.expire_calls(now);
      return_stale_work(context);
    } else if (timer.alarm == Alarm::kLeases) {
      leases_.beat(now);
      contracts_.renew(context);
      bookings_.repeat_news(context);
      idle_renewals_ = capacity_.demand() == 0 ? idle_renewals_ + 1 : 0;
      leave_if_drained(context);
    }
    call(context);
  }

 private:
  void dispatch(Context& context, const ContractId* accepting = nullptr) {
    dispatcher_.dispatch(context, accepting);
    while (!bookings_.evicted.empty()) {
      const ContractId id = bookings_.evicted.back();
      bookings_.evicted.pop_back();
      stop(*contracts_.find(id), context);
    }
  }

  void stop(Contract& contract, Context& context) {
    if (contract.state == TaskState::kActive) {
      context.stop_work(contract.work.contract);
    } else {
      end(contract, {.ending = Ending::kCancelled, .reason = {Cause::kCancelled}}, context);
    }
  }

  /// Hands a task back to its buyer, with a checkpoint if it saves one. That uses no retry.
  void evict(Contract& contract, Reason reason, Context& context) {
    if (contract.state == TaskState::kPending) {
      end(contract, {.ending = Ending::kReturned, .reason = std::move(reason)}, context);
    } else if (contract.state == TaskState::kActive && !contract.given_up()) {
      contract.execution.reason = std::move(reason);
      context.stop_work(contract.work.contract);
    }
  }

  void close_for_work(Context& context) {
    idle_renewals_ = 0;
    advert_queue_.clear();
    if (!std::exchange(capacity_.draining, true)) {
      capacity_.relist(capacity_.listing);
      registration_.declare(context);
    }
  }

  void report_idle_cores(Context& context) {
    if (idle_reporter_.in_use()) {
      idle_reporter_.report(capacity_.draining ? 0 : bookings_.free_cores(),
                            advert_queue_.held_cores(), capacity_.listing->speed, context);
    }
  }

  void end(Contract& contract, const Execution& execution, Context& context) {
    const Work& work = contract.work;
    if (!bookings_.detach_task(work.contract, work.cores, context)) {
      capacity_.let_go(work.contract, work.cores, work.limit - execution.ran, context.now());
    }
    if (execution.ran > Duration{}) {
      capacity_.tariff.pricing().note_bill(bill_for(execution, contract.price, work.cores),
                                           execution.ran);
    }
    contracts_.end(contract, execution, context);
    dispatch(context);
    reprice(reprice_on_.completion, context);
    call(context);
  }

  /// Hands back work that was called ahead and has not started, since a core may be free elsewhere
  /// by now.
  void return_stale_work(Context& context) {
    if (contracts_.cores_called_ahead() == 0 && !advert_queue_.any_set_back(context.now())) {
      return;
    }
    for (const ContractId& id : contracts_.all()) {
      Contract* contract = contracts_.find(id);
      if (contract == nullptr || contract->state != TaskState::kPending) {
        continue;
      }
      const bool stale =
          contract->called_ahead() && context.now() - contract->since >= calls_.period();
      if (stale || offer_admission_.jumps_queue(*contract, context.now())) {
        advert_queue_.learn(id.buyer, id.attempt.task.job, kForever);
        end(*contract, {.ending = Ending::kReturned}, context);
      }
    }
    calls_.keep(context);
  }

  void call(Context& context) {
    if (!advert_queue_.empty()) {
      advert_queue_.call(context);
    }
    while (!preemption_.victims.empty()) {
      auto [id, reason] = std::move(preemption_.victims.back());
      preemption_.victims.pop_back();
      if (Contract* contract = contracts_.find(id)) {
        evict(*contract, std::move(reason), context);
      }
    }
    keep_timers(context);
  }

  /// Work that is only called ahead is no load.
  double load() const {
    const auto cores = static_cast<double>(capacity_.demand() - contracts_.cores_called_ahead());
    const double own = cores / capacity_.schedule->cores();
    return std::max(own, capacity_.load_meter.shared_load());
  }

  void reprice(bool wanted, Context& context) {
    Tariff& tariff = capacity_.tariff;
    const double waiting =
        static_cast<double>(advert_queue_.waiting_cores()) / capacity_.schedule->cores();
    if (wanted &&
        tariff.update(*capacity_.listing, load(), waiting, context.now(), context.random())) {
      context.record(Priced{tariff.load(), tariff.price()});
    }
    if (tariff.stale(load())) {
      slices_.keep(context);
    }
  }

  void keep_timers(Context& context) {
    if (leases_.at_rest() && (!contracts_.empty() || bookings_.awaits_answers())) {
      leases_.keep(context);
    }
    if (advert_queue_.awaits_answers() || contracts_.cores_called_ahead() > 0) {
      calls_.keep(context);
    }
  }

  /// A drained resource waits about a lease for buyers to collect their results, and keeps any
  /// others on record.
  void leave_if_drained(Context& context) {
    if (capacity_.shutting_down) {
      leave_if_shut_down(context);
      return;
    }
    const bool collected = contracts_.empty() || idle_renewals_ > kRenewalsPerLease;
    if (capacity_.draining && collected && bookings_.empty()) {
      registration_.leave(context);
    }
  }

  /// Its contracts and bookings stay on record for its return.
  void leave_if_shut_down(Context& context) {
    Time until;
    for (const ContractId& id : contracts_.all()) {
      const Contract& contract = *contracts_.find(id);
      if (contract.state != TaskState::kDone) {
        return;
      }
      until =
          std::max(until, contract.since + (contract.execution.checkpointed ? kCheckpointPatience
                                                                            : kShutdownPatience));
    }
    if (until > context.now() && !contracts_.empty()) {
      context.wake(until, {Alarm::kShutdown});
    } else {
      context.record(Left{});
    }
  }

  // These come first, since they are all that a quote needs.
  Capacity capacity_;
  Neighbours neighbours_;

  RepriceEvents reprice_on_;
  int idle_renewals_ = 0;
  PeriodicTimer leases_;
  PeriodicTimer calls_;
  PeriodicTimer slices_;
  Receivables receivables_;
  FairShare fair_share_;
  Contracts contracts_;
  Preemption preemption_;
  AdvertQueue advert_queue_;
  Bookings bookings_;
  OfferAdmission offer_admission_{capacity_,     receivables_, contracts_,
                                  advert_queue_, bookings_,    preemption_};
  WorkDispatcher dispatcher_{capacity_, contracts_, bookings_};
  AuctionClient auction_client_;
  Reporter reporter_;
  IdleReporter idle_reporter_;
  Partners partners_;
  Registration registration_;
};

}  // namespace

std::unique_ptr<Role> make_resource(const RoleConfig& config,
                                    std::shared_ptr<const Listing> listing,
                                    const Catalogue& catalogue) {
  return std::make_unique<Resource>(config, std::move(listing), catalogue);
}

}  // namespace gridmarket
