// A posted price that rises while tasks queue, and falls while cores are idle.
#include <algorithm>
#include <cmath>

#include "market/policies/pricing.hpp"

namespace gridmarket {
namespace {

/// A proportional-integral controller of the price's logarithm. Time counts in the mean length of a
/// task, so the same gains suit tasks of seconds and of days.
class ClearingPricing final : public Pricing {
 public:
  double price(const PriceInputs& inputs) override {
    // While no buyer declines, the price is far too low to matter, and must move in large steps.
    const double boldness = kFewDeclines / (kFewDeclines + declined_share_);
    const double lengths = to_seconds(inputs.time - std::min(updated_, inputs.time)) / length_;
    const double change = kProportionalGain * boldness * boldness * (inputs.load - load_) +
                          kIntegralGain * boldness * lengths * excess_demand();
    updated_ = inputs.time;
    load_ = inputs.load;
    return std::max(
        inputs.previous.credits() * std::exp(std::clamp(change, -kLargestStep, kLargestStep)),
        inputs.base.credits());
  }

  void note_sale(const SaleMade& sale) override {
    declined_share_ -= declined_share_ / kTasksRemembered;
    wait_ += (to_seconds(sale.wait) - wait_) / kWaitsRemembered;
    if (sale.estimate != kForever) {
      note_length(sale.estimate);
    }
  }
  void note_decline(bool first) override {
    declined_share_ += first ? (1 - declined_share_) / kTasksRemembered : 0;
  }
  void note_bill(Money /*amount*/, Duration ran) override { note_length(ran); }

  bool drifts() const override { return true; }
  bool discounts() const override { return false; }
  double usual_cap() const override { return kCapOfSearchingPrices; }

 private:
  static constexpr double kProportionalGain = 24;
  static constexpr double kIntegralGain = 12;
  static constexpr double kLargestStep = 1;
  static constexpr double kFewDeclines = 0.2;
  /// The price rests when all cores are busy, and tasks wait for this share of their length.
  static constexpr double kTargetWait = 0.7;
  /// A wait of a whole length counts as this much load.
  static constexpr double kLoadOfWait = 0.1;
  static constexpr int kTasksRemembered = 20;
  static constexpr int kWaitsRemembered = 4;

  /// As a load, since the last update.
  double excess_demand() const {
    const double wait = load_ >= 1 ? std::min(wait_ / length_, 1.0) : 0;
    return std::min(load_ - 1, 1.0) + kLoadOfWait * (wait - kTargetWait);
  }

  void note_length(Duration length) {
    lengths_seen_ = std::min(lengths_seen_ + 1, kTasksRemembered);
    length_ += (std::max(to_seconds(length), 1.0) - length_) / lengths_seen_;
  }

  Time updated_ = kNever;
  double load_ = 0;
  // Moving means over the latest tasks. The times are in seconds.
  double declined_share_ = 0;
  double wait_ = 0;
  double length_ = 60;
  int lengths_seen_ = 0;
};

}  // namespace

std::unique_ptr<Pricing> make_clearing_pricing(const Rules& /*rules*/) {
  return std::make_unique<ClearingPricing>();
}

}  // namespace gridmarket
