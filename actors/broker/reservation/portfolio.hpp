// The holder's side of reservations: asks for them, changes and releases them, and pays their
// bills.
#pragma once

#include <map>

#include "actors/broker/reservation/negotiation.hpp"
#include "actors/pulse.hpp"

namespace gridmarket {

class Portfolio {
 public:
  explicit Portfolio(Desk& desk);

  void recall(const ReservationChanged& fact);
  void recall(const ReservationForgotten& fact) { reservations_.erase(fact.id); }
  void resume(Context& context);

  void on(const Reserve& reserve, Address host, Context& context);
  void on(const ChangeReservation& change, Address host, Context& context);
  void on(const ReleaseReservation& release, Address host, Context& context);
  void on(const Availability& opening, Address seller, Context& context);
  void on(const Booked& booked, Address seller, Context& context);
  /// On Alarm::kReservations.
  void chase(Context& context);

  /// Null unless it is this party's.
  const Reservation* find(ReservationId id) const;
  void note_use(ReservationId id, Context& context);

 private:
  void forget_old(Time now);
  Reservation* edit(ReservationId id);
  void search(ReservationRequest request, Context& context);
  void negotiate(const ReservationRequest& request, const std::vector<Supply>& supplies,
                 Context& context);
  void follow(ReservationId id, Context& context);
  Reason unaffordable(const Reservation& reservation, const Negotiation& negotiation) const;
  void answer(Reservation& reservation, std::uint64_t ticket, Reason refusal, Time earliest,
              Context& context);
  void update(Reservation& reservation, ReservedPart& part, const Booked& booked, Context& context);
  void pay(Reservation& reservation, ReservedPart& part, const Booked& bill, Context& context);
  void set_hold(ReservedPart& part, Money hold, Context& context);
  void close(Reservation& reservation, ReservationState state, Context& context);
  bool chase_parts(Reservation& reservation, Context& context);
  void record(const Reservation& reservation, Context& context);

  Desk& desk_;
  std::map<ReservationId, Reservation> reservations_;
  std::map<ReservationId, Negotiation> negotiations_;
  /// They came before the directory did.
  std::vector<ReservationRequest> early_;
  /// Those with a seller that has yet to be heard from.
  std::set<ReservationId> unsettled_;
  Pulse pulse_;
  Time next_forgetting_;
};

}  // namespace gridmarket
