// A scenario's tasks as its users' jobs.
#pragma once

#include "actors/roles.hpp"
#include "sims/scenario/scenario.hpp"

namespace gridmarket::sims {

/// Each job points to its user's next, so that all users together read memory in one sweep.
class Timetable final : public Agenda {
 public:
  explicit Timetable(const Scenario& scenario);

  Appointment first(std::size_t user) const { return firsts_[user]; }
  Submission submission(JobId job) const override;
  Appointment after(JobId job) const override { return nexts_[Scenario::place_of({job})]; }

 private:
  const Scenario& scenario_;
  std::vector<Appointment> firsts_;
  /// By the place of each job's first task.
  std::vector<Appointment> nexts_;
};

}  // namespace gridmarket::sims
