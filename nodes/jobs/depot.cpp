#include "nodes/jobs/depot.hpp"

namespace gridmarket::nodes {

Depot::Depot(Premises& premises)
    : store_(premises.folder.parcels(), premises.self), removals_(premises.clock, 1) {
  courier_.emplace(premises.network, store_,
                   CourierSettings{.may_fetch = std::bind_front(&Depot::may_fetch, this)});
}

void Depot::observe(const Fact& fact) {
  if (const auto* ended = std::get_if<ContractEnded>(&fact)) {
    keep_yield(ended->contract, yield_of(ended->execution));
    return;
  }
  if (const auto* closed = std::get_if<ContractClosed>(&fact)) {
    drop_yield(closed->contract);
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (const auto* submitted = std::get_if<Submitted>(&fact)) {
    if (const std::uint64_t parcel = order_in(submitted->submission.brief).inputs) {
      inputs_[submitted->submission.job] = parcel;
      readers_.try_emplace(parcel);
    }
  } else if (const auto* task = std::get_if<TaskChanged>(&fact)) {
    if (const auto job = inputs_.find(task->attempt.task.job); job != inputs_.end()) {
      readers_[job->second].insert(task->seller);
    }
  } else if (const auto* finished = std::get_if<JobEnded>(&fact)) {
    if (const auto job = inputs_.extract(finished->job)) {
      discard(job.mapped());
    }
  }
}

void Depot::keep_yield(const ContractId& contract, const Yield& yield) {
  const std::scoped_lock lock(mutex_);
  for (const std::uint64_t parcel : {yield.streams, yield.files}) {
    if (parcel != 0 && readers_[parcel].insert(contract.buyer).second) {
      yields_.emplace(contract, parcel);
    }
  }
}

void Depot::drop_yield(const ContractId& contract) {
  const std::scoped_lock lock(mutex_);
  while (const auto yield = yields_.extract(contract)) {
    discard(yield.mapped());
  }
}

void Depot::sweep() {
  const std::scoped_lock lock(mutex_);
  for (const ParcelId parcel : store_.list()) {
    if (parcel.owner != store_.self() || !readers_.contains(parcel.number)) {
      store_.remove(parcel);
    }
  }
}

bool Depot::may_fetch(Party party, ParcelId parcel) const {
  const std::scoped_lock lock(mutex_);
  const auto readers = readers_.find(parcel.number);
  return readers != readers_.end() && readers->second.contains(party);
}

void Depot::discard(std::uint64_t parcel) {
  readers_.erase(parcel);
  removals_.run([this, parcel] { store_.remove({store_.self(), parcel}); });
}

}  // namespace gridmarket::nodes
