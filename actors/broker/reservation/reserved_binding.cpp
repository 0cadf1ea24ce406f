// The binding of jobs that name a reservation: their tasks go to its cores as those come free.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actors/broker/binding/binding.hpp"
#include "actors/broker/reservation/reservation_client.hpp"

namespace gridmarket {
namespace {

class ReservedBinding final : public Binding {
 public:
  explicit ReservedBinding(BrokerState& broker) : broker_(broker), reservation_client_(broker) {}

  void restore(const Fact& fact) override { replay(reservation_client_.store(), fact); }

  void start(Context& context) override {
    reservation_client_.store().resume(context);
    for (const TaskId task : broker_.task_table.dispatched()) {
      if (const ReservationId id = broker_.task_table.find(task.job)->spec().reservation;
          id != kNoReservation) {
        queues_[id].out.push_back(task);
      }
    }
  }

  void place(JobId id, Context& context) override {
    if (const Job* job = broker_.task_table.find_waiting(id)) {
      const ReservationId reservation = job->spec().reservation;
      queues_[reservation].jobs.insert(id);
      feed(reservation, context);
    }
  }

  void lost(JobId id, Context& context) override { place(id, context); }
  void drop(JobId /*id*/, Context& /*context*/) override {}

  void refused(JobId id, Party /*seller*/, Cause cause, Context& context) override {
    Job* job = broker_.task_table.find_waiting(id);
    if (job == nullptr) {
      return;
    }
    if (cause == Cause::kBusy) {
      queues_[job->spec().reservation].jobs.insert(id);
      context.wake(context.now() + broker_.rules->retry, {Alarm::kReserved, id});
    } else {
      broker_.task_table.give_up(*job, Outcome::kUnplaced, {cause}, context);
    }
  }

  void ended(const Departure& task, Context& context) override {
    if (task.ran && task.reservation != kNoReservation) {
      reservation_client_.store().note_use(task.reservation, context);
    }
    if (queues_.contains(task.reservation)) {
      feed(task.reservation, context);
    }
  }

  void receive(const Message& message, Address from, Context& context) override {
    if (const auto* timer = std::get_if<Timer>(&message)) {
      if (timer->alarm == Alarm::kReserved) {
        place(timer->job, context);
        return;
      }
      if (timer->alarm == Alarm::kUnsettled) {
        reservation_client_.store().query_status(context);
        reservation_client_.relocate(context);
      } else {
        reservation_client_.query_status(context);
      }
    } else {
      deliver(reservation_client_, message, from, context);
    }
    for (auto next = queues_.begin(); next != queues_.end();) {
      feed(next++->first, context);
    }
  }

 private:
  struct Queue {
    std::set<JobId> jobs;
    /// Tasks that were offered, and may since have ended.
    std::vector<TaskId> out;
  };

  void feed(ReservationId id, Context& context) {
    if (!broker_.directory) {
      return;
    }
    Queue& queue = queues_.at(id);
    std::erase_if(queue.out, [&](TaskId task) { return broker_.task_table.find(task) == nullptr; });
    const Reservation* reservation = reservation_client_.store().find(id);
    if (reservation != nullptr &&
        (reservation->state < ReservationState::kConfirmed || reservation_client_.is_moving(id))) {
      return;
    }
    if (reservation != nullptr && reservation->notice.cause != Cause::kNone) {
      follow_move(*reservation, queue, context);
    }
    while (!queue.jobs.empty()) {
      Job* job = broker_.task_table.find_waiting(*queue.jobs.begin());
      if (job == nullptr) {
        queue.jobs.erase(queue.jobs.begin());
      } else if (reservation == nullptr || !reservation->open()) {
        broker_.task_table.give_up(*job, Outcome::kUnplaced, why_closed(id, reservation), context);
      } else if (!offer(*job, *reservation, queue, context)) {
        return;
      }
    }
    if (queue.out.empty()) {
      queues_.erase(id);
    }
  }

  /// Takes back the tasks that wait at a seller from which the reservation has moved.
  void follow_move(const Reservation& reservation, Queue& queue, Context& context) {
    std::erase_if(queue.out, [&](TaskId task) {
      Dispatch* dispatch = broker_.task_table.find(task);
      if (dispatch == nullptr || dispatch->started() || dispatch->cancelled() ||
          std::ranges::count(reservation.parts, dispatch->seller, &ReservedPart::seller) > 0) {
        return dispatch == nullptr;
      }
      broker_.task_table.withdraw(*dispatch, context);
      queue.jobs.insert(task.job);
      return true;
    });
  }

  /// Returns false if the job has to wait.
  bool offer(Job& job, const Reservation& reservation, Queue& queue, Context& context) {
    Reason reason{Cause::kOutsideReservation};
    for (const ReservedPart& part : reservation.parts) {
      if (!part.item.empty() || part.settled || context.now() >= part.slot.period.end) {
        continue;
      }
      const Listing* seller =
          part.lapsed ? nullptr : broker_.eligible(job, part.seller, context.now());
      if (seller == nullptr) {
        reason = why_not(job, part.seller, reason);
        continue;
      }
      const int cores = job.demand_on(*seller).cores;
      if (cores + busy_at(part.seller, queue) <= part.slot.units) {
        Terms terms{.allowance = Money{}, .booking = reservation.id, .reserved = true};
        queue.out.push_back(broker_.task_table.offer(job, *seller, terms, context));
        return true;
      }
      reason = cores <= part.slot.units ? Reason{Cause::kBusy} : reason;
    }
    if (reason.cause != Cause::kBusy && reason.cause != Cause::kSellersDown) {
      broker_.task_table.give_up(job, Outcome::kUnplaced, reason, context);
      return true;
    }
    return !broker_.keep_waiting(job, reason.cause, context);
  }

  int busy_at(Party seller, const Queue& queue) {
    int cores = 0;
    for (const TaskId id : queue.out) {
      const Dispatch& task = *broker_.task_table.find(id);
      cores += task.seller == seller ? task.cores : 0;
    }
    return cores;
  }

  /// A reason to wait outranks a reason to give up.
  Reason why_not(const Job& job, Party seller, const Reason& so_far) const {
    const Listing* listing = broker_.directory->find(seller);
    const std::string_view obstacle =
        listing != nullptr ? listing->obstacle(broker_.party, job.demand(), job.spec()) : "";
    if (obstacle.empty()) {
      return {Cause::kSellersDown};
    }
    return so_far.cause != Cause::kOutsideReservation
               ? so_far
               : because(Cause::kNoMatch,
                         fmt::format("no resource of its reservation {}", obstacle));
  }

  static Reason why_closed(ReservationId id, const Reservation* reservation) {
    if (reservation == nullptr) {
      return because(Cause::kUnbooked,
                     fmt::format("its user holds no reservation {}", to_string(id)));
    }
    const bool refused = reservation->state == ReservationState::kRefused;
    const bool released = reservation->state == ReservationState::kReleased;
    return because(Cause::kUnbooked,
                   refused ? "its reservation was refused: " + to_string(reservation->refusal)
                           : std::string(released ? "its reservation was released"
                                                  : "its reservation is over"));
  }

  BrokerState& broker_;
  ReservationClient reservation_client_;
  std::map<ReservationId, Queue> queues_;
};

}  // namespace

std::unique_ptr<Binding> make_reserved_binding(BrokerState& broker) {
  return std::make_unique<ReservedBinding>(broker);
}

}  // namespace gridmarket
