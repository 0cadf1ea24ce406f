// The promise that no core idles for long while a task that it could run waits, except at the one
// seller where a wide task has its claim.
#pragma once

#include <map>
#include <set>

#include "protocols/audit/auditor.hpp"

namespace gridmarket {

/// It looks only at tasks that nothing but a lack of cores can keep waiting: those with no
/// deadline, bid, budget or reservation, from buyers that are described to it.
class IdleAudit {
 public:
  void describe_seller(const std::shared_ptr<const Listing>& listing);
  void describe_buyer(Party buyer) { buyers_.insert(buyer); }

  void note(Party buyer, const Submitted& fact);
  void note(Party buyer, const JobWaits& fact);
  void note(Party buyer, const TaskChanged& fact);
  void note(Party buyer, const JobEnded& fact) { jobs_.erase({buyer, fact.job}); }
  void note(Party seller, const ContractOpened& fact);
  void note(Party seller, const ContractEnded& fact) { free(seller, fact.contract); }
  void note(Party seller, const ContractClosed& fact) { free(seller, fact.contract); }

  /// Call this regularly while messages flow, and `reset` while they may not.
  void check(Time now, Duration bound);
  void reset() { idle_since_.clear(); }

 private:
  using JobKey = std::pair<Party, JobId>;
  struct OpenJob {
    Submission submission;
    /// The items that are out with a seller, or have ended.
    std::set<std::uint32_t> placed;
    /// It waits for other jobs, and so not for a core.
    bool blocked = false;

    std::size_t waiting() const { return blocked ? 0 : submission.count - placed.size(); }
  };
  struct Seller {
    std::shared_ptr<const Listing> listing;
    std::map<ContractId, int> contracts;
    int taken = 0;
  };

  void free(Party seller, const ContractId& contract);
  bool could_run(const Seller& seller, Party buyer, const OpenJob& job) const;

  std::set<Party> buyers_;
  std::map<Party, Seller> sellers_;
  std::map<JobKey, OpenJob> jobs_;
  /// By seller and job. Any start at the seller begins the count again.
  std::map<std::pair<Party, JobKey>, Time> idle_since_;
};

}  // namespace gridmarket
