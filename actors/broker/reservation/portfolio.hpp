// The holder's side of reservations: takes its user's orders, and has each one negotiated.
#pragma once

#include "actors/broker/reservation/deeds.hpp"
#include "actors/broker/reservation/negotiation.hpp"

namespace gridmarket {

class Portfolio {
 public:
  explicit Portfolio(Desk& desk);

  Deeds& deeds() { return deeds_; }

  void on(const Reserve& reserve, Address host, Context& context);
  void on(const ChangeReservation& change, Address host, Context& context);
  void on(const ReleaseReservation& release, Address host, Context& context);
  void on(const Availability& opening, Address seller, Context& context);
  void on(const Booked& booked, Address seller, Context& context);
  /// On Alarm::kReservations.
  void chase(Context& context);

 private:
  void search(ReservationRequest request, Context& context);
  void negotiate(const ReservationRequest& request, const std::vector<Supply>& supplies,
                 Context& context);
  void follow(ReservationId id, Context& context);
  void decide(Reservation& reservation, Negotiation& negotiation, Context& context);
  void take_parts(Reservation& reservation, const Negotiation& negotiation, Context& context);

  Desk& desk_;
  Pulse pulse_;
  Deeds deeds_;
  std::map<ReservationId, Negotiation> negotiations_;
  /// They came before the directory did.
  std::vector<ReservationRequest> early_;
};

}  // namespace gridmarket
