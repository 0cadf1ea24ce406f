// A price that the user writes as a formula.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "market/formula.hpp"
#include "market/input_error.hpp"
#include "market/policies/pricing.hpp"

namespace gridmarket {
namespace {

constexpr auto kFormulaVariables = std::to_array<std::string_view>(
    {"price", "load", "waiting", "time", "previous", "since_change", "revenue", "refusals",
     "declines", "earlier_price", "earlier_rate", "rival_lowest", "rival_mean", "random"});

/// What a resource has seen from its start up to a time.
struct SalesTotals {
  double seconds = 0;
  double revenue = 0;
  double refusals = 0;
  double declines = 0;
};

class FormulaPricing final : public Pricing {
 public:
  explicit FormulaPricing(const Rules& rules)
      : formula_("pricing", rules.pricing, kFormulaVariables),
        must_be_finite_(rules.finite_prices_only),
        is_random_(formula_.uses("random")),
        drifts_(std::ranges::any_of(formula_.used(), [](const std::string& name) {
          return name != "price" && name != "load";
        })) {}

  double price(const PriceInputs& inputs) override {
    // Simulated resources register, with a price, before the clock reaches 0.
    totals_.seconds = std::max(0.0, to_seconds(inputs.time));
    follow(inputs.previous);
    const RivalPrices rivals = rivals_.value_or(RivalPrices{inputs.previous, inputs.previous});
    const double price = formula_.evaluate(
        {inputs.base.credits(), inputs.load, inputs.waiting, totals_.seconds,
         inputs.previous.credits(), totals_.seconds - at_change_.seconds,
         totals_.revenue - at_change_.revenue, totals_.refusals - at_change_.refusals,
         totals_.declines - at_change_.declines, earlier_price_.credits(), earlier_rate_,
         rivals.lowest.credits(), rivals.mean.credits(),
         is_random_ ? random_between(inputs.random, 0, 1) : 0});
    if (must_be_finite_ && !std::isfinite(price)) {
      throw InputError(
          fmt::format("{} gives no finite price for {}", formula_.name(), formula_.last_values()));
    }
    return price;
  }

  void note_bill(Money amount, Duration /*ran*/) override { totals_.revenue += amount.credits(); }
  void note_refusal() override { ++totals_.refusals; }
  void note_decline(bool first) override { totals_.declines += first ? 1 : 0; }
  void note_rivals(std::optional<RivalPrices> prices) override { rivals_ = prices; }

  bool watches_rivals() const override {
    return formula_.uses("rival_lowest") || formula_.uses("rival_mean");
  }
  bool follows_load() const override { return formula_.uses("load"); }
  bool is_random() const override { return is_random_; }
  bool drifts() const override { return drifts_; }

 private:
  /// The resource rounds and caps what we return, so a change shows only at the next evaluation.
  void follow(Price posted) {
    if (!posted_) {
      earlier_price_ = posted;
      at_change_ = totals_;
    } else if (posted != *posted_) {
      const double seconds = at_evaluation_.seconds - at_change_.seconds;
      earlier_price_ = *posted_;
      earlier_rate_ = seconds > 0 ? (at_evaluation_.revenue - at_change_.revenue) / seconds : 0;
      at_change_ = at_evaluation_;
    }
    posted_ = posted;
    at_evaluation_ = totals_;
  }

  Formula formula_;
  bool must_be_finite_;
  bool is_random_;
  bool drifts_;

  SalesTotals totals_;
  SalesTotals at_evaluation_;
  SalesTotals at_change_;
  std::optional<Price> posted_;
  /// The price before the last change, and the credits a second that were billed under it.
  Price earlier_price_;
  double earlier_rate_ = 0;
  std::optional<RivalPrices> rivals_;
};

}  // namespace

bool is_price_variable(std::string_view name) {
  return std::ranges::count(kFormulaVariables, name) > 0;
}

std::unique_ptr<Pricing> make_formula_pricing(const Rules& rules) {
  return std::make_unique<FormulaPricing>(rules);
}

}  // namespace gridmarket
