// A pricing policy that gridmarket lacks, run beside two of its own: own_policy SCENARIO.toml
#include <fmt/core.h>

#include "sims/output/measures.hpp"
#include "sims/scenario/load.hpp"
#include "sims/simulate.hpp"

namespace {

namespace gm = gridmarket;

/// Doubles the price while the load is over the market's `threshold`.
class SurgePricing final : public gm::Pricing {
 public:
  explicit SurgePricing(const gm::Rules& rules) : threshold_(rules.threshold) {}

  double price(const gm::PriceInputs& inputs) override {
    return inputs.base.credits() * (inputs.load > threshold_ ? 2 : 1);
  }

 private:
  double threshold_;
};

void compare_pricing(const char* file) {
  gm::Catalogue catalogue = gm::standard_catalogue();
  catalogue.pricing.add(
      "surge", [](const gm::Rules& rules) { return std::make_unique<SurgePricing>(rules); });

  const gm::sims::ScenarioSource source(file, catalogue);
  for (const std::string pricing : {"fixed", "load", "surge"}) {
    const auto scenario = source.build({.settings = {"market.pricing=" + pricing}});
    const auto results = gm::sims::simulate(scenario, {}, catalogue);
    const auto summary = gm::sims::summarise({scenario, results});
    fmt::print("{}: {:.1f}% on time, revenue {:.0f}\n", pricing,
               summary[gm::sims::measure_place("on_time_percent")],
               summary[gm::sims::measure_place("revenue")]);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "Usage: own_policy SCENARIO.toml\n");
    return 2;
  }
  try {
    compare_pricing(argv[1]);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
