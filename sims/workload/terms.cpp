#include "sims/workload/terms.hpp"

#include <algorithm>

namespace gridmarket::sims {

void draw_terms(std::span<TaskSpec> tasks, const TaskTerms& terms, std::uint64_t seed) {
  Random slacks = stream_of(seed, Drawn::kSlack);
  Random estimates = stream_of(seed, Drawn::kEstimate);
  Random bids = stream_of(seed, Drawn::kBid);
  Random worths = stream_of(seed, Drawn::kWorth);
  for (TaskSpec& task : tasks) {
    const auto lengths = [&](double factor) {
      const double seconds = std::min(to_seconds(task.length) * factor, formats::kLongestTime);
      return std::max(from_seconds(seconds), Duration{1});
    };
    if (terms.slack) {
      task.deadline = task.submit + lengths(draw(slacks, *terms.slack));
    }
    if (terms.estimate) {
      task.estimate = lengths(draw(estimates, *terms.estimate));
    }
    if (terms.bid) {
      task.bid = draw(bids, *terms.bid);
    }
    if (terms.worth) {
      task.budget = cost_of(draw(worths, *terms.worth), task.cores, task.length);
    }
  }
}

}  // namespace gridmarket::sims
