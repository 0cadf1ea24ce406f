// How long each kind of fact is kept. A node's journal and a simulated party both go by this table.
#pragma once

#include "protocols/fact.hpp"

namespace gridmarket {

/// Visits a fact, and tells a store what to do with it:
/// - `store.keep(subject)`: the fact stands until the next of its kind on the same subject;
/// - `store.forget<Kinds...>(subject)`: the facts of those kinds on that subject no longer stand;
/// - `store.log(fact)`: it belongs to a job's history or to the ledger's.
///
/// A role restarts from the history of each job that has not ended, and from the facts that stand.
/// A new kind of fact does not compile until it has a line here.
template <class Store>
struct Retention {
  Store& store;

  void operator()(const Submitted& fact) const { store.log(fact); }
  void operator()(const JobWaits& fact) const { store.log(fact); }
  void operator()(const TaskChanged& fact) const { store.log(fact); }
  void operator()(const Paid& fact) const { store.log(fact); }

  /// A failure stands, since a later job may name the failed one as its parent.
  void operator()(const JobEnded& fact) const {
    store.log(fact);
    if (fact.failed()) {
      store.keep(fact.job);
    }
  }
  void operator()(const JobReopened& fact) const {
    store.log(fact);
    store.template forget<JobEnded>(fact.submission.job);
  }

  void operator()(const SpareKept& fact) const { store.keep(fact.task.attempt); }
  void operator()(const SpareDropped& fact) const {
    store.template forget<SpareKept>(fact.attempt);
  }

  void operator()(const Payable& fact) const { store.keep(fact.peer); }
  void operator()(const Receivable& fact) const { store.keep(fact.peer); }
  void operator()(const PeerChanged& fact) const { store.keep(fact.listing->party); }
  void operator()(const Reported& fact) const { store.keep(fact.state.party); }

  void operator()(const ContractOpened& fact) const { store.keep(fact.contract); }
  void operator()(const ContractEnded& fact) const { store.keep(fact.contract); }
  void operator()(const ContractClosed& fact) const {
    store.template forget<ContractOpened, ContractEnded>(fact.contract);
  }

  void operator()(const BookingChanged& fact) const {
    store.keep(BookingKey{fact.holder, fact.booking.ref});
  }
  void operator()(const ChangeHeld& fact) const {
    store.keep(BookingKey{fact.holder, fact.change.ref});
  }
  void operator()(const LotTaken& fact) const {
    store.keep(BookingKey{fact.buyer, {fact.award.id}});
  }
  void operator()(const BookingClosed& fact) const {
    store.template forget<BookingChanged, ChangeHeld, LotTaken>(BookingKey{fact.holder, fact.ref});
  }

  void operator()(const ReservationChanged& fact) const { store.keep(fact.reservation->id); }
  void operator()(const ReservationForgotten& fact) const {
    store.template forget<ReservationChanged>(fact.id);
  }

  // These are not kept.
  void operator()(const Priced& /*fact*/) const {}
  void operator()(const Left& /*fact*/) const {}
  void operator()(const HandedBack& /*fact*/) const {}
  void operator()(const BidChanged& /*fact*/) const {}
  void operator()(const Decided& /*fact*/) const {}
};

}  // namespace gridmarket
