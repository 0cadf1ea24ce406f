#include "protocols/audit/idle_audit.hpp"

namespace gridmarket {

void IdleAudit::describe_seller(const std::shared_ptr<const Listing>& listing) {
  sellers_[listing->party].listing = listing;
}

void IdleAudit::note(Party buyer, const Submitted& fact) {
  jobs_[{buyer, fact.submission.job}] = {fact.submission};
}

void IdleAudit::note(Party buyer, const JobWaits& fact) {
  if (const auto job = jobs_.find({buyer, fact.job}); job != jobs_.end()) {
    job->second.blocked = blocks(fact.reason.cause);
  }
}

void IdleAudit::note(Party buyer, const TaskChanged& fact) {
  const TaskId id = fact.attempt.task;
  const auto job = jobs_.find({buyer, id.job});
  if (job == jobs_.end()) {
    return;
  }
  for (std::uint32_t item = id.item; item < id.item + fact.count; ++item) {
    if (fact.state == TaskState::kReady) {
      job->second.placed.erase(item);
    } else {
      job->second.placed.insert(item);
    }
  }
  if (job->second.waiting() == 0) {
    std::erase_if(idle_since_, [&](const auto& pair) { return pair.first.second == job->first; });
  }
}

void IdleAudit::note(Party seller, const ContractOpened& fact) {
  if (const auto own = sellers_.find(seller); own != sellers_.end()) {
    own->second.taken += own->second.contracts[fact.contract] = fact.cores;
    std::erase_if(idle_since_, [&](const auto& pair) { return pair.first.first == seller; });
  }
}

void IdleAudit::free(Party seller, const ContractId& contract) {
  if (const auto own = sellers_.find(seller); own != sellers_.end()) {
    if (const auto open = own->second.contracts.extract(contract)) {
      own->second.taken -= open.mapped();
    }
  }
}

void IdleAudit::check(Time now, Duration bound) {
  std::size_t claims = 0;
  for (const auto& [key, job] : jobs_) {
    claims += job.submission.demand.cores > 1 ? job.waiting() : 0;
  }
  decltype(idle_since_) idle;
  std::set<Party> overdue;
  for (const auto& [party, seller] : sellers_) {
    for (const auto& [key, job] : jobs_) {
      if (!could_run(seller, key.first, job)) {
        continue;
      }
      const Time since = idle_since_.try_emplace({party, key}, now).first->second;
      idle[{party, key}] = since;
      if (now - since > bound && overdue.insert(party).second) {
        promise(overdue.size() <= claims, key.first, TaskId{key.second},
                "waits while a core that could run it is idle");
      }
    }
  }
  idle_since_ = std::move(idle);
}

bool IdleAudit::could_run(const Seller& seller, Party buyer, const OpenJob& job) const {
  const Submission& task = job.submission;
  const TaskSpec& spec = or_blank(task.spec);
  return job.waiting() > 0 && buyers_.contains(buyer) && task.demand.deadline == kNever &&
         task.demand.bid == Price{} && task.budget == Money::unlimited() &&
         spec.reservation == kNoReservation &&
         seller.taken + seller.listing->tailor(task.demand, &spec).cores <= seller.listing->cores &&
         seller.listing->obstacle(buyer, task.demand, spec).empty();
}

}  // namespace gridmarket
