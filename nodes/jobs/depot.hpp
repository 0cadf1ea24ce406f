// A node's parcels, who may fetch each, and how long each is kept.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "nodes/hosting/errands.hpp"
#include "nodes/hosting/premises.hpp"
#include "nodes/jobs/order.hpp"
#include "nodes/staging/courier.hpp"

namespace gridmarket::nodes {

/// A job's inputs are for the sellers that it was offered to, until it ends. An attempt's yield is
/// for its buyer, until the contract closes. Any thread may call it.
class Depot {
 public:
  explicit Depot(Premises& premises);

  const ParcelStore& store() const { return store_; }
  Courier& courier() { return *courier_; }

  void observe(const Fact& fact);
  void keep_yield(const ContractId& contract, const Yield& yield);
  void drop_yield(const ContractId& contract);
  /// Removes the parcels that no fact has claimed. For the start, before any is made.
  void sweep();
  /// No fetch ends after this.
  void close() { courier_.reset(); }

 private:
  bool may_fetch(Party party, ParcelId parcel) const;
  void discard(std::uint64_t parcel);

  ParcelStore store_;
  mutable std::mutex mutex_;
  std::map<std::uint64_t, std::set<Party>> readers_;
  std::map<JobId, std::uint64_t> inputs_;
  std::multimap<ContractId, std::uint64_t> yields_;
  /// Removing a large file can take seconds.
  Errands removals_;
  std::optional<Courier> courier_;
};

}  // namespace gridmarket::nodes
