#include "actors/resource/counter.hpp"

#include "market/books/want_of_money.hpp"

namespace gridmarket {

Box<Contract> Counter::admit(const ContractId& id, const Offer& offer, Context& context) {
  const Time now = context.now();
  const Demand demand = capacity_.listing->tailor(offer.demand, offer.brief.get());
  const Entry task = capacity_.entry(id, demand, now);
  const bool booked = offer.booking != kNoReservation;
  const auto called = booked || noticeboard_.empty()
                          ? std::nullopt
                          : noticeboard_.redeem(id.buyer, id.attempt.task.job, now);
  const Seating seating = booked ? bookings_.seating(offer.booking, task, demand.open_ended(), now)
                                 : Seating{.price = called.value_or(capacity_.price_for(id.buyer))};
  Box<Contract> contract = boxed([&] { return draft(id, offer, demand, seating, now); });
  contract->called = called.has_value();
  if (const Cause refusal = check(offer, task, *contract, seating, now); refusal != Cause::kNone) {
    contracts_.remember(id);
    if (booked) {
      bookings_.turn_away(id.buyer, offer.booking, context);
    }
    context.send(broker_of(id.buyer), Refuse{offer.attempt, refusal});
    return nullptr;
  }
  if (booked) {
    bookings_.seat(offer.booking, task, context);
  } else {
    capacity_.take_on(task, contract->work.limit, now);
  }
  return contract;
}

Contract Counter::draft(const ContractId& id, const Offer& offer, const Demand& demand,
                        const Seating& seating, Time now) const {
  const Listing& listing = *capacity_.listing;
  const Price price = seating.price;
  const Duration room = std::max(seating.room - listing.staging_time(demand.transfer), Duration{1});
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

Cause Counter::check(const Offer& offer, const Entry& task, const Contract& contract,
                     const Seating& seating, Time now) const {
  const Party buyer = task.contract.buyer;
  // A booking was admitted when it was granted.
  const bool booked = offer.booking != kNoReservation;
  if (const Cause closed = booked ? seating.refusal : capacity_.closed_to(buyer);
      closed != Cause::kNone) {
    return closed;
  }
  if (contracts_.remembered(task.contract) ||
      (pushes_in(contract, now) && capacity_.demand() + task.cores > capacity_.schedule->cores())) {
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

}  // namespace gridmarket
