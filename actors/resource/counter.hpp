// Where a resource takes an offer: works out its terms, and refuses it or gives it cores.
#pragma once

#include "actors/resource/booking/bookings.hpp"
#include "actors/resource/contracts.hpp"
#include "actors/resource/noticeboard.hpp"

namespace gridmarket {

class Counter {
 public:
  Counter(Capacity& capacity, const Till& till, Contracts& contracts, Noticeboard& noticeboard,
          Bookings& bookings)
      : capacity_(capacity),
        till_(till),
        contracts_(contracts),
        noticeboard_(noticeboard),
        bookings_(bookings) {}

  /// The contract to open, whose task now has its place. Null if the buyer has been sent a refusal.
  Box<Contract> admit(const ContractId& id, const Offer& offer, Context& context);

  /// Whether a buyer that is set back has sent it unasked.
  bool pushes_in(const Contract& contract, Time now) const {
    return noticeboard_.is_set_back(contract.work.contract.buyer, now) && !contract.called &&
           !contract.work.own_cores;
  }

 private:
  Contract draft(const ContractId& id, const Offer& offer, const Demand& demand,
                 const Seating& seating, Time now) const;
  Cause check(const Offer& offer, const Entry& task, const Contract& contract,
              const Seating& seating, Time now) const;

  Capacity& capacity_;
  const Till& till_;
  Contracts& contracts_;
  Noticeboard& noticeboard_;
  Bookings& bookings_;
};

}  // namespace gridmarket
