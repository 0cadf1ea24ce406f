#include "actors/broker/reservation/portfolio.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gridmarket {
namespace {

constexpr Duration kReservationChase = 1s;

ReservedPart* part_of(Reservation& reservation, Party seller, const std::string& item) {
  const auto found = std::ranges::find_if(reservation.parts, [&](const ReservedPart& part) {
    return part.seller == seller && part.item == item;
  });
  return found == reservation.parts.end() ? nullptr : &*found;
}

Reason malformed(const ReservationRequest& request, Time now) {
  const auto empty = [](const Want& want) { return want.units < 1; };
  if (request.length <= Duration{} || request.wants.empty() ||
      std::ranges::any_of(request.wants, empty)) {
    return because(Cause::kNoMatch, "it has no length or no cores");
  }
  if (std::max(request.start, now) + request.length > now + kBookingHorizon) {
    return because(Cause::kNoMatch, "it would end more than ten years from now");
  }
  return {};
}

}  // namespace

Portfolio::Portfolio(Desk& desk) : desk_(desk), pulse_(Alarm::kReservations, kReservationChase) {}

void Portfolio::recall(const ReservationChanged& fact) {
  reservations_[fact.reservation->id] = *fact.reservation;
}

void Portfolio::resume(Context& context) {
  std::erase_if(reservations_, [](const auto& entry) { return entry.second.job != JobId{}; });
  forget_old(context.now());
  for (auto& [id, reservation] : reservations_) {
    for (const ReservedPart& part : reservation.parts) {
      desk_.purse.earmark(part.hold);
      desk_.purse.recall_hold(part.seller, part.hold);
      if (reservation.state == ReservationState::kConfirmed) {
        context.send(resource_of(part.seller), Confirm{{id, part.item}});
      }
    }
    if (reservation.state < ReservationState::kConfirmed) {
      answer(reservation, 0, because(Cause::kLost, "its holder restarted"), kNever, context);
    }
    unsettled_.insert(id);
    pulse_.keep(context);
  }
}

void Portfolio::on(const Reserve& reserve, Address /*host*/, Context& context) {
  const ReservationRequest& request = *reserve.request;
  forget_old(context.now());
  if (!reservations_.try_emplace(request.id, Reservation{request.id}).second) {
    return;
  }
  if (desk_.directory) {
    search(request, context);
  } else {
    early_.push_back(request);
    record(*edit(request.id), context);
    pulse_.keep(context);
  }
}

void Portfolio::on(const ChangeReservation& change, Address /*host*/, Context& context) {
  Reservation* reservation = edit(change.id);
  if (reservation == nullptr) {
    return;
  }
  std::string obstacle;
  if (negotiations_.contains(change.id) || !desk_.directory) {
    obstacle = "it is being negotiated; try again";
  } else if (reservation->state != ReservationState::kConfirmed) {
    obstacle = fmt::format("it is {}", to_string(reservation->state));
  } else if (change.units && reservation->parts.size() > 1) {
    obstacle = "the cores and units of a reservation in several parts cannot change";
  }
  if (!obstacle.empty()) {
    reservation->answered = change.ticket;
    reservation->refusal = because(Cause::kInUse, std::move(obstacle));
    reservation->earliest = kNever;
    record(*reservation, context);
    return;
  }
  const Period period = reservation->parts.front().slot.period;
  ReservationRequest request{.id = change.id,
                             .ticket = change.ticket,
                             .start = change.start.value_or(period.start),
                             .length = change.length.value_or(period.length()),
                             .bid = change.bid,
                             .keeps_start = !change.start};
  std::vector<Supply> supplies;
  for (const ReservedPart& part : reservation->parts) {
    const int units = change.units.value_or(part.slot.units);
    supplies.push_back({request.wants.size(), part.seller, part.item, units});
    request.wants.push_back({units});
  }
  negotiate(request, supplies, context);
}

void Portfolio::on(const ReleaseReservation& release, Address /*host*/, Context& context) {
  Reservation* reservation = edit(release.id);
  if (reservation == nullptr || !reservation->open()) {
    return;
  }
  close(*reservation, ReservationState::kReleased, context);
  if (const auto negotiation = negotiations_.find(release.id); negotiation != negotiations_.end()) {
    negotiation->second.refuse(because(Cause::kCancelled, "it was released"), context);
    follow(release.id, context);
  }
  record(*reservation, context);
}

void Portfolio::on(const Availability& opening, Address seller, Context& context) {
  if (const auto found = negotiations_.find(opening.ref.id); found != negotiations_.end()) {
    found->second.hear(opening, seller.party, context);
    follow(opening.ref.id, context);
  }
}

void Portfolio::on(const Booked& booked, Address seller, Context& context) {
  const ReservationId id = booked.ref.id;
  if (const auto found = negotiations_.find(id); found != negotiations_.end()) {
    found->second.hear(booked, seller.party, context);
    follow(id, context);
  }
  Reservation* reservation = edit(id);
  ReservedPart* part =
      reservation != nullptr ? part_of(*reservation, seller.party, booked.ref.item) : nullptr;
  if (booked.stage == BookingStage::kHeld) {
    if (!negotiations_.contains(id)) {
      context.send(seller, Unhold{booked.ref, booked.revision});
    }
  } else if (part != nullptr && !part->settled) {
    update(*reservation, *part, booked, context);
  } else if (booked.stage == BookingStage::kConfirmed) {
    context.send(seller, Release{booked.ref, {}});
  } else if (booked.stage == BookingStage::kEnded) {
    context.send(seller, SettleBooking{booked.ref, desk_.purse.pay(seller.party, {}, {}, context)});
  }
}

void Portfolio::chase(Context& context) {
  pulse_.beat(context.now());
  if (desk_.directory) {
    for (const ReservationRequest& request : std::exchange(early_, {})) {
      search(request, context);
    }
  }
  if (desk_.rules->lease > Duration{}) {
    for (auto next = negotiations_.begin(); next != negotiations_.end();) {
      auto& [id, negotiation] = *next++;
      negotiation.chase(context);
      follow(id, context);
    }
    std::erase_if(unsettled_, [&](ReservationId id) { return !chase_parts(*edit(id), context); });
  }
  if (!early_.empty() || (desk_.rules->lease > Duration{} && !unsettled_.empty())) {
    pulse_.keep(context);
  }
}

const Reservation* Portfolio::find(ReservationId id) const {
  const auto found = reservations_.find(id);
  return found == reservations_.end() ? nullptr : &found->second;
}

void Portfolio::note_use(ReservationId id, Context& context) {
  Reservation* reservation = edit(id);
  if (reservation != nullptr && !std::exchange(reservation->used, true)) {
    if (reservation->state == ReservationState::kExpired) {
      reservation->state = ReservationState::kUsed;
    }
    record(*reservation, context);
  }
}

/// Only from memory: the host forgets its records of them, with those of auctions.
void Portfolio::forget_old(Time now) {
  if (desk_.rules->lease > Duration{} && now >= next_forgetting_) {
    next_forgetting_ = now + 24h;
    std::erase_if(reservations_, [&](const auto& entry) {
      return entry.second.long_over(now) && !unsettled_.contains(entry.first);
    });
  }
}

Reservation* Portfolio::edit(ReservationId id) {
  return const_cast<Reservation*>(find(id));
}

void Portfolio::search(ReservationRequest request, Context& context) {
  Reservation& reservation = *edit(request.id);
  std::vector<Supply> supplies;
  Reason refusal = reservation.open() ? Reason{} : Reason{Cause::kCancelled};
  for (std::size_t want = 0; want < request.wants.size() && refusal.cause == Cause::kNone; ++want) {
    const auto find = request.wants[want].instrument ? find_instruments : find_supplies;
    refusal = find(*desk_.directory, desk_.party, request.wants[want], want, supplies);
    add_core_for_devices(request, supplies);
  }
  if (refusal.cause != Cause::kNone) {
    answer(reservation, request.ticket, std::move(refusal), kNever, context);
  } else {
    negotiate(request, supplies, context);
  }
}

void Portfolio::negotiate(const ReservationRequest& request, const std::vector<Supply>& supplies,
                          Context& context) {
  const ReservationId id = request.id;
  Reservation& reservation = *edit(id);
  if (Reason refusal = malformed(request, context.now()); refusal.cause != Cause::kNone) {
    answer(reservation, request.ticket, std::move(refusal), kNever, context);
    return;
  }
  const std::uint32_t revision = reservation.revision;
  reservation.revision += Negotiation::kMostRounds;
  record(reservation, context);
  negotiations_.try_emplace(id, desk_, request, supplies, revision).first->second.begin(context);
}

/// Takes the step that the negotiation has come to.
void Portfolio::follow(ReservationId id, Context& context) {
  using Phase = Negotiation::Phase;
  Negotiation& negotiation = negotiations_.at(id);
  Reservation& reservation = *edit(id);
  if (negotiation.phase() == Phase::kHeld) {
    if (Reason refusal = unaffordable(reservation, negotiation); refusal.cause != Cause::kNone) {
      negotiation.refuse(std::move(refusal), context);
    } else {
      negotiation.confirm(context);
    }
  }
  const bool granted = negotiation.phase() == Phase::kGranted;
  if (granted || negotiation.phase() == Phase::kConfirming) {
    // The parts are on record before any is confirmed, so that a restart can release them.
    for (const ReservedPart& agreed : negotiation.parts()) {
      ReservedPart* part = part_of(reservation, agreed.seller, agreed.item);
      part = part != nullptr ? part : &reservation.parts.emplace_back(agreed);
      if (granted) {
        part->slot = agreed.slot;
        part->revision = agreed.revision;
      }
      set_hold(*part, std::max(part->slot.cost(), agreed.slot.cost()), context);
    }
    if (reservation.state == ReservationState::kRequested) {
      reservation.state = ReservationState::kHeld;
      record(reservation, context);
    }
  }
  if (granted || negotiation.phase() == Phase::kRefused) {
    const auto over = negotiations_.extract(id);
    answer(reservation, negotiation.request().ticket, negotiation.refusal(), negotiation.earliest(),
           context);
  }
}

/// A bid must be covered as it stands, although the posted price is what is paid.
Reason Portfolio::unaffordable(const Reservation& reservation,
                               const Negotiation& negotiation) const {
  std::map<Party, Money> more;
  Money total;
  for (ReservedPart& part : negotiation.parts()) {
    if (part.slot.price > Price{}) {
      part.slot.price = std::max(part.slot.price, negotiation.request().bid);
    }
    more[part.seller] += part.slot.cost();
    total += part.slot.cost();
  }
  for (const ReservedPart& part : reservation.parts) {
    more[part.seller] -= part.hold;
    total -= part.hold;
  }
  const auto beyond = [&](Cause cause, std::string_view what) {
    return because(cause, fmt::format("{} credits are beyond {}", to_string(total), what));
  };
  if (total > desk_.purse.available()) {
    return beyond(Cause::kFunds, "its user's funds");
  }
  for (const auto& [seller, amount] : more) {
    if (amount > Money{} && !desk_.purse.has_credit(seller, amount)) {
      return beyond(Cause::kCredit, "the credit limit; see 'gridmarket credit PEER LIMIT'");
    }
  }
  return {};
}

void Portfolio::answer(Reservation& reservation, std::uint64_t ticket, Reason refusal,
                       Time earliest, Context& context) {
  if (reservation.state < ReservationState::kConfirmed && refusal.cause != Cause::kNone) {
    close(reservation, ReservationState::kRefused, context);
  } else if (reservation.open()) {
    reservation.state = ReservationState::kConfirmed;
    for (ReservedPart& part : reservation.parts) {
      set_hold(part, part.settled ? Money{} : part.slot.cost(), context);
    }
  }
  reservation.answered = ticket;
  reservation.refusal = std::move(refusal);
  reservation.earliest = earliest;
  record(reservation, context);
}

/// Takes in what the seller says of a part.
void Portfolio::update(Reservation& reservation, ReservedPart& part, const Booked& booked,
                       Context& context) {
  const bool stands = booked.stage == BookingStage::kConfirmed;
  if (reservation.state < ReservationState::kConfirmed && booked.stage != BookingStage::kEnded) {
    return;
  }
  if (stands && !reservation.open()) {
    context.send(resource_of(part.seller), Release{booked.ref, reservation.closed});
    return;
  }
  if (booked.stage != BookingStage::kGone && booked.revision >= part.revision) {
    const Period& period = booked.slot.period;
    if (booked.revision > part.revision && !negotiations_.contains(reservation.id)) {
      // A change went through here after its answer was given up.
      part.slot = {period, booked.slot.units, booked.slot.movable, part.slot.price};
      part.revision = booked.revision;
    } else if (part.slot.movable && period.start < part.slot.period.start) {
      part.slot.period = {period.start, period.start + part.slot.period.length()};
    }
  }
  if (!stands) {
    pay(reservation, part, booked, context);
  }
  record(reservation, context);
}

void Portfolio::pay(Reservation& reservation, ReservedPart& part, const Booked& bill,
                    Context& context) {
  // The seller's clock and its hearing of a release may lag a little.
  const Period& period = part.slot.period;
  const bool released = reservation.state == ReservationState::kReleased;
  const Time until = released ? reservation.closed : context.now();
  const bool free = reservation.state == ReservationState::kRefused ||
                    (released && until <= period.start && !reservation.used);
  const Duration credible =
      std::clamp(until - period.start + desk_.rules->lease + 1s, Duration{}, period.length());
  part.cost = free ? Money{} : part.slot.cost_for(std::min(bill.billable, credible));
  part.settled = true;
  set_hold(part, {}, context);
  const Money total = desk_.purse.pay(part.seller, part.cost, {}, context);
  if (bill.billable > Duration{}) {
    context.send(resource_of(part.seller), SettleBooking{bill.ref, total});
  }
  if (reservation.state != ReservationState::kConfirmed) {
    return;
  }
  if (bill.stage == BookingStage::kGone && context.now() + desk_.rules->lease < period.end) {
    reservation.refusal = because(Cause::kLost, "a resource no longer has it");
    close(reservation, ReservationState::kReleased, context);
  } else if (std::ranges::all_of(reservation.parts, &ReservedPart::settled)) {
    close(reservation, reservation.used ? ReservationState::kUsed : ReservationState::kExpired,
          context);
  }
}

void Portfolio::set_hold(ReservedPart& part, Money hold, Context& context) {
  const Money change = hold - std::exchange(part.hold, hold);
  desk_.purse.earmark(change);
  desk_.purse.hold(part.seller, change, context);
}

void Portfolio::close(Reservation& reservation, ReservationState state, Context& context) {
  reservation.state = state;
  reservation.closed = context.now();
  for (ReservedPart& part : reservation.parts) {
    if (!part.settled) {
      context.send(resource_of(part.seller), Release{{reservation.id, part.item}, context.now()});
      // What it has cost so far stays held until the bill comes.
      const Duration passed = std::max(context.now() - part.slot.period.start, Duration{});
      set_hold(part, std::min(part.hold, part.slot.cost_for(passed)), context);
    }
  }
}

/// Returns whether there is still something to wait for. A bill that comes later is paid anyway.
bool Portfolio::chase_parts(Reservation& reservation, Context& context) {
  const Time now = context.now();
  bool waiting = reservation.state < ReservationState::kConfirmed;
  bool changed = false;
  for (ReservedPart& part : reservation.parts) {
    const Time end = part.slot.period.end;
    const BookingRef ref{reservation.id, part.item};
    if (part.settled) {
      continue;
    }
    if (now > std::min(end, reservation.closed) + desk_.rules->lease && part.hold > Money{}) {
      set_hold(part, {}, context);
      changed = true;
    }
    if (now <= end + desk_.rules->lease) {
      waiting = true;
      if (!reservation.open()) {
        context.send(resource_of(part.seller), Release{ref, reservation.closed});
      } else if (now > end) {
        context.send(resource_of(part.seller), Confirm{ref});
      }
    }
  }
  if (!waiting && reservation.open()) {
    reservation.state = reservation.used ? ReservationState::kUsed : ReservationState::kExpired;
    reservation.closed = now;
    changed = true;
  }
  if (changed) {
    context.record(ReservationChanged{std::make_shared<const Reservation>(reservation)});
  }
  return waiting;
}

void Portfolio::record(const Reservation& reservation, Context& context) {
  context.record(ReservationChanged{std::make_shared<const Reservation>(reservation)});
  if (desk_.rules->lease > Duration{}) {
    unsettled_.insert(reservation.id);
    pulse_.keep(context);
  }
}

}  // namespace gridmarket
