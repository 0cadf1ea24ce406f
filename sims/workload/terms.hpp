// The deadlines, estimates, bids and budgets that a workload draws for its tasks.
#pragma once

#include <optional>
#include <span>

#include "sims/scenario/scenario.hpp"
#include "sims/workload/draws.hpp"

namespace gridmarket::sims {

/// An absent one leaves the tasks as they are.
struct TaskTerms {
  /// From submission to the deadline, in lengths.
  std::optional<Interval<double>> slack;
  /// In lengths.
  std::optional<Interval<double>> estimate;
  std::optional<Interval<Price>> bid;
  /// The most that a core-second at speed 1 is worth to the user, which gives the budget.
  std::optional<Interval<Price>> worth;
};

void draw_terms(std::span<TaskSpec> tasks, const TaskTerms& terms, std::uint64_t seed);

}  // namespace gridmarket::sims
