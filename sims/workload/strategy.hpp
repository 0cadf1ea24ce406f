// How a user turns a task's value into a bid.
#pragma once

#include <memory>
#include <string>

#include "market/formula.hpp"
#include "market/values/random.hpp"
#include "sims/scenario/scenario.hpp"

namespace gridmarket::sims {

/// Copies share one formula, so only one thread may use them.
class Strategy {
 public:
  /// From a strategy's name, or a formula. Throws InputError.
  explicit Strategy(const std::string& text);

  /// `value` is the task's for each core-second. A bid of 0 is no bid. Throws InputError if the
  /// formula gives no finite number.
  Price bid(const ScenarioTask& task, Price value, Random& random) const;
  /// Whether its bids depend on the random numbers that it is given.
  bool is_random() const;
  /// The `bidding` policy by which the user's broker bids up to that, or empty to leave it as it
  /// is.
  std::string_view bidding() const { return bidding_; }

 private:
  std::shared_ptr<Formula> formula_;
  std::string_view bidding_;
};

/// The run time for which a buyer must be able to pay: the estimate, or the length if there is
/// none.
inline Duration time_to_buy(const ScenarioTask& task) {
  return task.estimate == kForever ? task.length : task.estimate;
}

}  // namespace gridmarket::sims
