#include "actors/broker/dispatch.hpp"

#include "market/books/ledger.hpp"

namespace gridmarket {

TaskChanged Dispatch::to_fact() const {
  return {.attempt = attempt,
          .state = state,
          .cancelled = history.cancelled,
          .attempts = history.attempts,
          .losses = history.losses,
          .seller = seller,
          .cores = cores,
          .price = price,
          .allowance = allowance,
          .offered = offered,
          .cost = history.saved.cost,
          .reservation = reservation(),
          .execution = {.reason = waits},
          .ordinal = ordinal == history.attempts ? 0 : ordinal,
          .last_number = history.last == attempt ? 0 : history.last.number,
          .saved = history.saved};
}

std::unique_ptr<Dispatch> Dispatch::from_fact(Job& job, const TaskChanged& fact) {
  const Money first_minute = hold_for(fact.price, fact.cores, kForever, true);
  return std::make_unique<Dispatch>(Dispatch{
      .job = job,
      .history = TaskHistory::from_fact(fact),
      .attempt = fact.attempt,
      .ordinal = fact.state == TaskState::kSubmitted ? fact.ordinal : fact.attempt_shown(),
      .state = fact.state,
      .cores = fact.cores,
      .seller = fact.seller,
      .price = fact.price,
      .allowance = fact.allowance,
      .hold = job.demand().open_ended() ? std::min(first_minute, fact.allowance) : fact.allowance,
      .offered = fact.offered,
      .booking = fact.reservation,
      .reserved = fact.reservation != kNoReservation,
      .waits = fact.execution.reason});
}

}  // namespace gridmarket
