#include "sims/workload/strategy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "market/matching/language/words.hpp"
#include "sims/workload/draws.hpp"

namespace gridmarket::sims {
namespace {

constexpr auto kStrategyVariables =
    std::to_array<std::string_view>({"value", "cores", "estimate", "slack", "time", "random"});

struct NamedStrategy {
  std::string_view name;
  std::string_view formula;
  std::string_view bidding;
};

constexpr std::array kNamedStrategies{
    NamedStrategy{"truthful", "value"},
    NamedStrategy{"none", "0"},
    NamedStrategy{"zic", "value", "zic"},
    NamedStrategy{"zip", "value", "zip"},
};

/// A formula comes back as a strategy with no name, which points into `text`.
NamedStrategy find_strategy(const std::string& text) {
  const std::string word = folded(text);
  if (word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_") != std::string::npos ||
      std::ranges::count(kStrategyVariables, text) > 0) {
    return {.formula = text};
  }
  std::vector<std::string_view> names;
  for (const NamedStrategy& strategy : kNamedStrategies) {
    if (strategy.name == word) {
      return strategy;
    }
    names.push_back(strategy.name);
  }
  throw unknown("strategy", text, names);
}

}  // namespace

Strategy::Strategy(const std::string& text) {
  const NamedStrategy found = find_strategy(text);
  formula_ = std::make_shared<Formula>("bid", std::string(found.formula), kStrategyVariables);
  bidding_ = found.bidding;
}

Price Strategy::bid(const ScenarioTask& task, Price value, Random& random) const {
  const double estimate = to_seconds(time_to_buy(task));
  const double slack = task.deadline == kNever ? std::numeric_limits<double>::infinity()
                                               : to_seconds(task.deadline - task.submit) / estimate;
  const double credits =
      formula_->evaluate({value.credits(), static_cast<double>(task.cores), estimate, slack,
                          to_seconds(task.submit), draw_share(random)});
  if (!std::isfinite(credits)) {
    throw InputError(
        fmt::format("{} gives no finite bid for {}", formula_->name(), formula_->last_values()));
  }
  return Price::from_credits(std::clamp(credits, 0.0, formats::kHighestPrice));
}

bool Strategy::is_random() const {
  return formula_->uses("random") || !bidding_.empty();
}

}  // namespace gridmarket::sims
