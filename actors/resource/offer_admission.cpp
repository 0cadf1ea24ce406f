#include "actors/resource/offer_admission.hpp"

#include "market/books/funds_shortage.hpp"

namespace gridmarket {

std::unique_ptr<Contract> OfferAdmission::admit(const ContractId& id, const Offer& offer,
                                                Context& context) {
  const Time now = context.now();
  const Demand demand = capacity_.listing->tailor(offer.demand, offer.spec.get());
  Entry task = capacity_.entry(id, demand, now);
  const bool booked = offer.booking != kNoReservation;
  const bool gives_way = !booked && capacity_.fit_before_booking(task, demand, now);
  const auto called =
      booked ? std::nullopt : advert_queue_.take_call(id.buyer, id.attempt.task.job, now);
  const RunTerms run_terms =
      booked ? bookings_.run_terms(offer.booking, task, demand.open_ended(), now)
             : RunTerms{.price = called ? called->price : capacity_.price_for(id.buyer)};
  auto contract = std::make_unique<Contract>(draft(id, offer, demand, run_terms, now));
  contract->called = called.has_value();
  contract->due = task.due;
  contract->bid = demand.bid;
  if (const Cause refusal = check(offer, task, *contract, run_terms, now);
      refusal != Cause::kNone) {
    if (refusal == Cause::kBusy) {
      capacity_.tariff.pricing().note_refusal();
    } else if (refusal == Cause::kPrice) {
      capacity_.tariff.pricing().note_decline(true);
    }
    contracts_.remember(id);
    if (booked) {
      bookings_.release_lot(id.buyer, offer.booking, context);
    }
    context.send(broker_of(id.buyer), Refuse{offer.attempt, refusal});
    return nullptr;
  }
  if (booked) {
    bookings_.attach_task(offer.booking, task, context);
  } else {
    capacity_.take_on(task, contract->work.limit, now);
  }
  if (gives_way) {
    preemption_.watch(*contract, now + task.span, context);
  }
  capacity_.last_sale = contract->price;
  capacity_.tariff.pricing().note_sale({contract->price, called ? called->wait : Duration{},
                                        demand.open_ended() ? kForever : contract->work.limit});
  return contract;
}

Contract OfferAdmission::draft(const ContractId& id, const Offer& offer, const Demand& demand,
                               const RunTerms& run_terms, Time now) const {
  const Listing& listing = *capacity_.listing;
  const Price price = run_terms.price;
  const Duration room =
      std::max(run_terms.room - listing.staging_time(demand.transfer), Duration{1});
  const Duration allowed = std::min(listing.run_limit(demand, now), room);
  const Duration paid_for = demand.open_ended() || demand.checkpoints
                                ? time_bought(offer.allowance, price, demand.cores)
                                : allowed;
  // The time to save a checkpoint is billed too, so it must fit the money, a booking and a
  // deadline.
  const Duration billable = std::min({listing.longest_run(demand, now), room, paid_for});
  const Duration before_saving =
      demand.checkpoints ? std::max(billable - stop_grace(true), (billable + 1us) / 2) : billable;
  const Duration limit =
      demand.open_ended() && billable != kForever ? std::min(allowed, before_saving) : allowed;
  const Cause limit_cause =
      limit < allowed && billable == paid_for ? Cause::kBudget : Cause::kTimeLimit;
  const Duration grace = billable == kForever ? stop_grace(demand.checkpoints)
                                              : std::max(billable - limit, stop_grace(false));
  const bool priceable = demand.open_ended() || countable(price, demand.cores, limit);
  return {.work = {.contract = id,
                   .cores = demand.cores,
                   .limit = limit,
                   .limit_cause = limit_cause,
                   .spec = offer.spec,
                   .own_cores = offer.booking != kNoReservation,
                   .cores_asked = offer.demand.cores,
                   .open_ended = demand.open_ended(),
                   .checkpoints = demand.checkpoints,
                   .grace = grace},
          .price = price,
          .hold = priceable ? hold_for(price, demand.cores, limit, demand.open_ended())
                            : Money::unlimited(),
          .billable = billable,
          .open_ended = demand.open_ended(),
          .since = now,
          .commission = run_terms.commission};
}

Cause OfferAdmission::check(const Offer& offer, const Entry& task, const Contract& contract,
                            const RunTerms& run_terms, Time now) const {
  const Party buyer = task.contract.buyer;
  // A booking was admitted when it was granted.
  const bool booked = offer.booking != kNoReservation;
  if (booked && capacity_.shutting_down) {
    return Cause::kBusy;
  }
  if (const Cause closed = booked ? run_terms.refusal : capacity_.closed_to(buyer);
      closed != Cause::kNone) {
    return closed;
  }
  if (contracts_.remembered(task.contract) ||
      (jumps_queue(contract, now) &&
       capacity_.demand() + task.cores > capacity_.schedule->cores())) {
    return Cause::kBusy;
  }
  if (!capacity_.listing->obstacle(buyer, offer.demand, or_blank(offer.spec)).empty()) {
    return Cause::kNoMatch;
  }
  if (contract.price > offer.ceiling || contract.hold > offer.allowance) {
    return Cause::kPrice;
  }
  const Cause distrust = receivables_.check(buyer, contract.hold);
  return distrust != Cause::kNone || booked ? distrust : capacity_.judge(task, now).refusal;
}

}  // namespace gridmarket
