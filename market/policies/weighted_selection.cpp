// As in Laxmi and Somasundaram's paper: the resource with the most spare processor and memory.
#include <algorithm>

#include "market/matching/weighted.hpp"
#include "market/policies/selection.hpp"

namespace gridmarket {
namespace {

class WeightedSelection final : public Selection {
 public:
  explicit WeightedSelection(const WeightedRules& rules) : rules_(rules) {}

  double rank(const Prospect& prospect, Random& /*random*/) override {
    // A real machine's meter lags behind the work that it has just accepted.
    PowerReading power = prospect.power;
    power.cpu_load = std::max(power.cpu_load, prospect.load);
    return -weighted_score(power, rules_);
  }

 private:
  WeightedRules rules_;
};

}  // namespace

std::unique_ptr<Selection> make_weighted_selection(const Rules& rules) {
  return std::make_unique<WeightedSelection>(rules.weighted);
}

}  // namespace gridmarket
