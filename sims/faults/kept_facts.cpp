#include "sims/faults/kept_facts.hpp"

#include <stdexcept>

#include "protocols/archive.hpp"
#include "protocols/retention.hpp"

namespace gridmarket::sims {

struct KeptFacts::Store {
  KeptFacts& kept;
  const Fact& whole;

  void log(const Submitted& fact) const { kept.jobs_[fact.submission.job] = {fact}; }
  void log(const JobWaits& fact) const { kept.jobs_.at(fact.job).waits = fact; }
  void log(const TaskChanged& fact) const {
    kept.jobs_.at(fact.attempt.task.job).items[fact.attempt.task.item] = fact;
  }
  void log(const JobEnded& fact) const { kept.jobs_.erase(fact.job); }
  void log(const JobReopened& /*fact*/) const {
    throw std::logic_error("a simulated user cannot run a job again");
  }
  void log(const Paid& /*fact*/) const {}

  void keep(const auto& subject) const {
    kept.standing_.insert_or_assign({whole.index(), encode(subject)}, whole);
  }

  template <class... Kinds>
  void forget(const auto& subject) const {
    (kept.standing_.erase({Fact(Kinds{}).index(), encode(subject)}), ...);
  }
};

void KeptFacts::keep(const Fact& fact) {
  const Store store{*this, fact};
  std::visit(Retention<const Store>{store}, fact);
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
