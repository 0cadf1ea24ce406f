#include "sims/study/findings.hpp"

namespace gridmarket::sims {
namespace {

/// Estimates each of `columns` from its `value(repeat, column)` at every seed.
template <class Value>
std::vector<Estimate> estimate_columns(std::size_t seeds, std::size_t columns, Value value) {
  std::vector<Estimate> estimates(columns);
  std::vector<double> values(seeds);
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t repeat = 0; repeat < seeds; ++repeat) {
      values[repeat] = value(repeat, column);
    }
    estimates[column] = estimate_mean(values);
  }
  return estimates;
}

CaseFindings analyse_case(const std::vector<RunOutcome>& runs,
                          const std::vector<RunOutcome>& baseline) {
  const auto measured = [&](std::size_t repeat, std::size_t measure) {
    return runs[repeat].summary[measure];
  };
  const auto gained = [&](std::size_t repeat, std::size_t measure) {
    return measured(repeat, measure) - baseline[repeat].summary[measure];
  };
  const auto finished = [&](std::size_t repeat, std::size_t resource) {
    return runs[repeat].on_time_by_resource.at(resource);
  };
  const std::size_t measures = all_measures().size();
  return {estimate_columns(runs.size(), measures, measured),
          estimate_columns(runs.size(), &runs == &baseline ? 0 : measures, gained),
          estimate_columns(runs.size(), runs.front().on_time_by_resource.size(), finished)};
}

}  // namespace

Findings analyse(const Study& study, Outcomes outcomes) {
  std::vector<CaseFindings> cases(outcomes.size());
  for (std::size_t which = 0; which < outcomes.size(); ++which) {
    cases[which] = analyse_case(outcomes[which], outcomes[study.design().baseline_of(which)]);
  }
  return {study, std::move(outcomes), std::move(cases)};
}

}  // namespace gridmarket::sims
