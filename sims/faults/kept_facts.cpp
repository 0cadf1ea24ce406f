#include "sims/faults/kept_facts.hpp"

namespace gridmarket::sims {

/// The rules that protocols/fact.hpp states.
struct KeptFacts::Filing {
  KeptFacts& kept;
  const Fact& whole;

  void operator()(const Submitted& fact) const { kept.jobs_[fact.submission.job] = {fact}; }
  void operator()(const JobWaits& fact) const { kept.jobs_.at(fact.job).waits = fact; }
  void operator()(const TaskChanged& fact) const {
    kept.jobs_.at(fact.attempt.task.job).items[fact.attempt.task.item] = fact;
  }
  void operator()(const JobEnded& fact) const { kept.jobs_.erase(fact.job); }

  void operator()(const Payable& fact) const { stand(fact.peer); }
  void operator()(const Receivable& fact) const { stand(fact.peer); }
  void operator()(const PeerChanged& fact) const { stand(fact.listing->party); }
  void operator()(const Reported& fact) const { stand(fact.state.party); }
  void operator()(const ContractOpened& fact) const { stand(fact.contract); }
  void operator()(const ContractEnded& fact) const { stand(fact.contract); }
  void operator()(const ContractClosed& fact) const {
    drop<ContractOpened, ContractEnded>(fact.contract);
  }

  void operator()(const BookingChanged& fact) const {
    stand(BookingKey{fact.holder, fact.booking.ref});
  }
  void operator()(const ChangeHeld& fact) const { stand(BookingKey{fact.holder, fact.change.ref}); }
  void operator()(const LotTaken& fact) const { stand(BookingKey{fact.buyer, {fact.award.id}}); }
  void operator()(const BookingClosed& fact) const {
    drop<BookingChanged, ChangeHeld, LotTaken>(BookingKey{fact.holder, fact.ref});
  }
  void operator()(const ReservationChanged& fact) const { stand(fact.reservation->id); }
  void operator()(const ReservationForgotten& fact) const { drop<ReservationChanged>(fact.id); }

  void operator()(const auto& /*restarts_nothing*/) const {}

  static Subject subject(std::size_t kind, const ContractId& id) { return {kind, id, 0, {}}; }
  static Subject subject(std::size_t kind, const BookingKey& key) {
    return {kind, {key.holder}, static_cast<std::uint64_t>(key.ref.id), key.ref.item};
  }
  static Subject subject(std::size_t kind, auto id) {
    return {kind, {}, static_cast<std::uint64_t>(id), {}};
  }

  /// The fact stands until the next of its kind on the same subject.
  void stand(const auto& id) const {
    kept.standing_.insert_or_assign(subject(whole.index(), id), whole);
  }

  template <class... Kinds>
  void drop(const auto& id) const {
    (kept.standing_.erase(subject(Fact(Kinds{}).index(), id)), ...);
  }
};

void KeptFacts::keep(const Fact& fact) {
  std::visit(Filing{*this, fact}, fact);
}

void KeptFacts::restore(Role& role) const {
  for (const auto& [id, job] : jobs_) {
    role.restore(job.submitted);
    if (job.waits) {
      role.restore(*job.waits);
    }
    for (const auto& [item, task] : job.items) {
      role.restore(task);
    }
  }
  for (const auto& [subject, fact] : standing_) {
    role.restore(fact);
  }
}

}  // namespace gridmarket::sims
