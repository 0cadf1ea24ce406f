// The promises of reservations: no unit is promised twice, none that is confirmed is lost, and the
// holder and every seller agree on the terms.
#pragma once

#include <map>

#include "protocols/audit/auditor.hpp"

namespace gridmarket {

class BookingAudit {
 public:
  void describe(const std::shared_ptr<const Listing>& listing);

  void note(Party seller, const BookingChanged& fact);
  void note(Party seller, const ChangeHeld& fact);
  void note(Party seller, const BookingClosed& fact);
  void note(Party holder, const ReservationChanged& fact);

  void check_end() const;

 private:
  /// A booking as its seller last recorded it.
  struct Grant {
    Booked booking;
    Booked change;
    bool stands = false;
    /// As it first closed. A late Hold and Confirm can open it again, until its holder hears.
    std::optional<Booked> closed;
  };
  struct Seller {
    std::shared_ptr<const Listing> listing;
    std::map<BookingKey, Grant> grants;

    bool overbooked(const std::string& item) const;
  };

  void check_part(Party holder, const Reservation& reservation, const ReservedPart& part) const;

  std::map<Party, Seller> sellers_;
  std::map<std::pair<Party, ReservationId>, std::shared_ptr<const Reservation>> reservations_;
};

}  // namespace gridmarket
