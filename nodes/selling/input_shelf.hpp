// Fetches and unpacks a job's inputs once, for all of its items that run here.
#pragma once

#include "nodes/jobs/depot.hpp"

namespace gridmarket::nodes {

/// Any thread may call it.
class InputShelf {
 public:
  /// Hears why the inputs cannot be had, or nothing once they are in their folder.
  using Ready = std::function<void(const std::optional<std::string>& failure)>;

  /// Inputs stay for `linger` after their last use, in case more items come.
  InputShelf(const Premises& premises, Depot& depot, Errands& errands, Duration linger);

  std::filesystem::path folder_of(ParcelId parcel) const;
  /// True if the inputs are there already. Otherwise `ready` is called later, on another thread.
  bool borrow(ParcelId parcel, Ready ready);
  /// Once for each `borrow`, failed or not.
  void give_back(ParcelId parcel);

 private:
  enum class State : std::uint8_t { kAbsent, kFetching, kUnpacking, kThere };
  struct Shelved {
    State state = State::kAbsent;
    int borrowers = 0;
    Time expiry;
    bool expiry_watched = false;
    std::vector<Ready> waiting;
  };

  void unpack(ParcelId parcel, std::optional<std::string> failure);
  void expire(ParcelId parcel);
  void watch_expiry(ParcelId parcel, Shelved& shelved);
  void remove_copy(ParcelId parcel) const;

  const Premises& premises_;
  Depot& depot_;
  Errands& errands_;
  Duration linger_;
  std::mutex mutex_;
  std::map<ParcelId, Shelved> shelved_;
};

}  // namespace gridmarket::nodes
