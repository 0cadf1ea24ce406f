#include "nodes/selling/input_shelf.hpp"

#include <fmt/format.h>

namespace gridmarket::nodes {

InputShelf::InputShelf(const Premises& premises, Depot& depot, Errands& errands, Duration linger)
    : premises_(premises), depot_(depot), errands_(errands), linger_(linger) {
  remove_all(premises.folder.scratch() / "inputs");
}

std::filesystem::path InputShelf::folder_of(ParcelId parcel) const {
  return premises_.folder.scratch() / "inputs" /
         fmt::format("{}-{:x}", to_string(parcel.owner), parcel.number);
}

bool InputShelf::borrow(ParcelId parcel, Ready ready) {
  const std::scoped_lock lock(mutex_);
  Shelved& shelved = shelved_[parcel];
  ++shelved.borrowers;
  if (shelved.state == State::kThere) {
    return true;
  }
  shelved.waiting.push_back(std::move(ready));
  if (shelved.state == State::kAbsent) {
    shelved.state = State::kFetching;
    depot_.courier().fetch(parcel, [this, parcel](const std::optional<FetchFailure>& failure) {
      const auto reason = failure ? std::optional(failure->reason) : std::nullopt;
      errands_.run([this, parcel, reason] { unpack(parcel, reason); });
    });
  }
  return false;
}

void InputShelf::unpack(ParcelId parcel, std::optional<std::string> failure) {
  {
    const std::scoped_lock lock(mutex_);
    const auto shelved = shelved_.find(parcel);
    if (shelved == shelved_.end() || shelved->second.state != State::kFetching) {
      return;
    }
    shelved->second.state = State::kUnpacking;
  }
  try {
    if (!failure) {
      depot_.store().unpack(parcel, {.folder = folder_of(parcel),
                                     .durable = false,
                                     .limits = {.size = premises_.settings.limits.disk}});
    }
  } catch (const std::exception& error) {
    failure = error.what();
  }
  remove_copy(parcel);

  std::unique_lock lock(mutex_);
  Shelved& shelved = shelved_.at(parcel);
  shelved.state = failure ? State::kAbsent : State::kThere;
  const std::vector<Ready> waiting = std::exchange(shelved.waiting, {});
  watch_expiry(parcel, shelved);
  lock.unlock();
  for (const Ready& ready : waiting) {
    ready(failure);
  }
}

void InputShelf::give_back(ParcelId parcel) {
  const std::scoped_lock lock(mutex_);
  Shelved& shelved = shelved_.at(parcel);
  --shelved.borrowers;
  shelved.expiry = premises_.clock.now() + linger_;
  watch_expiry(parcel, shelved);
}

void InputShelf::watch_expiry(ParcelId parcel, Shelved& shelved) {
  if (shelved.borrowers == 0 && !std::exchange(shelved.expiry_watched, true)) {
    errands_.run_at(shelved.expiry, [this, parcel] { expire(parcel); });
  }
}

void InputShelf::expire(ParcelId parcel) {
  std::unique_lock lock(mutex_);
  Shelved& shelved = shelved_.at(parcel);
  shelved.expiry_watched = false;
  if (shelved.borrowers > 0 || shelved.state == State::kUnpacking) {
    return;
  }
  if (shelved.expiry > premises_.clock.now()) {
    watch_expiry(parcel, shelved);
    return;
  }
  shelved_.erase(parcel);
  depot_.courier().cancel(parcel);
  remove_copy(parcel);
  // Moved aside first, so that a new borrower need not wait for the removal.
  const auto aside = folder_of({kNobody, unpredictable_number()});
  std::error_code never_unpacked;
  rename(folder_of(parcel), aside, never_unpacked);
  lock.unlock();
  remove_all(aside);
}

void InputShelf::remove_copy(ParcelId parcel) const {
  if (parcel.owner != premises_.self) {
    depot_.store().remove(parcel);
  }
}

}  // namespace gridmarket::nodes
