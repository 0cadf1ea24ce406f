#include "actors/broker/binding/routing.hpp"

namespace gridmarket {

Routing::Routing(BrokerState& broker, const Catalogue& catalogue)
    : usual_(catalogue.binding.make(broker.rules->binding, broker, catalogue)), broker_(broker) {
  const Rules& rules = *broker.rules;
  if (const auto auction = catalogue.auction.make(rules.auction, rules)) {
    bids_in_rounds_ = auction->needs_rounds();
  }
  if (auto bidding = catalogue.bidding.make(rules.bidding, rules)) {
    bidder_ = std::make_unique<Bidder>(broker, std::move(bidding));
  }
}

void Routing::restore(const Fact& fact) {
  if (std::holds_alternative<ReservationChanged>(fact) || reserved_) {
    reserved().restore(fact);
  }
  usual_->restore(fact);
}

void Routing::start(Context& context) {
  usual_->start(context);
  if (reserved_) {
    reserved_->start(context);
  }
}

void Routing::place(JobId job, Context& context) {
  with_bid(job, context).place(job, context);
}

void Routing::accepted(const Dispatch& dispatch, Context& context) {
  if (bidder_) {
    bidder_->note_purchase(dispatch, context);
  }
  of(dispatch.job.id()).accepted(dispatch.job.id(), context);
}

void Routing::refused(JobId job, Party seller, Cause cause, Context& context) {
  with_bid(job, context).refused(job, seller, cause, context);
}

void Routing::lost(JobId job, Context& context) {
  with_bid(job, context).lost(job, context);
}

void Routing::ended(const Departure& task, Context& context) {
  for (Binding* binding : {usual_.get(), batch_.get(), reserved_.get()}) {
    if (binding != nullptr) {
      binding->ended(task, context);
    }
  }
}

void Routing::drop(JobId job, Context& context) {
  for (Binding* binding : {usual_.get(), batch_.get()}) {
    if (binding != nullptr) {
      binding->drop(job, context);
    }
  }
}

void Routing::receive(const Message& message, Address from, Context& context) {
  const auto* timer = std::get_if<Timer>(&message);
  const Alarm alarm = timer != nullptr ? timer->alarm : Alarm{};
  if (alarm == Alarm::kRebid) {
    if (bidder_->expire(timer->job, context)) {
      drop(timer->job, context);
      place(timer->job, context);
    }
  } else if (alarm == Alarm::kOpenBids || is_one_of<Award, Unallotted>(message)) {
    batch().receive(message, from, context);
  } else if (alarm == Alarm::kReservations || alarm == Alarm::kReserved ||
             alarm == Alarm::kUnsettled ||
             is_one_of<Reserve, ChangeReservation, ReleaseReservation, Availability, Booked>(
                 message)) {
    reserved().receive(message, from, context);
  } else {
    usual_->receive(message, from, context);
  }
}

Binding& Routing::of(JobId id) {
  const Job* job = broker_.task_table.find(id);
  if (job != nullptr && job->spec().reservation != kNoReservation) {
    return reserved();
  }
  const bool bids = job != nullptr && bids_in_rounds_ && job->demand().bid > Price{};
  return bids ? batch() : usual();
}

Binding& Routing::with_bid(JobId id, Context& context) {
  if (bidder_) {
    bidder_->bid(id, context);
  }
  return of(id);
}

Binding& Routing::batch() {
  if (usual_->bids()) {
    return *usual_;
  }
  return *(batch_ ? batch_ : batch_ = make_batch_binding(broker_));
}

Binding& Routing::reserved() {
  return *(reserved_ ? reserved_ : reserved_ = make_reserved_binding(broker_));
}

}  // namespace gridmarket
