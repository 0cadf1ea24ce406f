// The `pricing` slot: how a resource's price follows its circumstances.
#pragma once

#include <memory>

#include "market/rules.hpp"
#include "market/values/random.hpp"

namespace gridmarket {

struct PriceInputs {
  Price base;
  Price previous;
  /// The cores of accepted, unfinished tasks over the resource's own.
  double load = 0;
  /// The cores of advertised tasks that it has not taken yet, over its own.
  double waiting = 0;
  Time time;
  /// The resource's own seeded stream.
  Random& random;
};

struct SaleMade {
  Price price;
  /// How long the task's advert had waited here, or 0 if it had none.
  Duration wait{};
  /// How long it is expected to run here, or kForever.
  Duration estimate = kForever;
};

/// Of the prices that some other sellers have posted.
struct RivalPrices {
  Price lowest;
  Price mean;
};

class Pricing {
 public:
  virtual ~Pricing() = default;

  /// In credits per core-second. The resource keeps it between 0 and its `max_price`, and keeps its
  /// last price if this is not a number.
  virtual double price(const PriceInputs& inputs) = 0;
  /// Whether the price can move while the load stands still, and so needs every time slice.
  virtual bool drifts() const { return false; }
  /// Whether the price can fall below the base price, so that a buyer short of money should wait.
  virtual bool discounts() const { return true; }
  /// Whether the resource raises the price by taking a task on.
  virtual bool follows_load() const { return true; }
  /// Whether it draws from `PriceInputs::random`.
  virtual bool is_random() const { return false; }
  /// The `max_price` of a resource that sets none, as a multiple of its base price.
  virtual double usual_cap() const { return 3; }

  // A policy that learns is told how its resource trades.

  virtual void note_sale(const SaleMade& /*sale*/) {}
  /// A task has ended.
  virtual void note_bill(Money /*amount*/, Duration /*ran*/) {}
  /// The resource had no room for a task in time.
  virtual void note_refusal() {}
  /// A buyer has found the price too high. `first` is false if its job has said so before.
  virtual void note_decline(bool /*first*/) {}
  /// Only a policy that `watches_rivals` is told these two, since they cost messages.
  virtual void note_rivals(std::optional<RivalPrices> /*prices*/) {}
  /// A rival has taken on a task at this price, which is 0 for its owner's.
  virtual void note_rival_sale(Price /*price*/) {}
  virtual bool watches_rivals() const { return false; }
};

/// The `usual_cap` of a price that looks for its level, and takes the base price only as a floor.
inline constexpr double kCapOfSearchingPrices = 1000;

std::unique_ptr<Pricing> make_fixed_pricing(const Rules& rules);
std::unique_ptr<Pricing> make_load_pricing(const Rules& rules);
std::unique_ptr<Pricing> make_clearing_pricing(const Rules& rules);
std::unique_ptr<Pricing> make_zip_pricing(const Rules& rules);
bool is_price_variable(std::string_view name);
/// Of the formula in `rules.pricing`. Throws InputError if that does not parse.
std::unique_ptr<Pricing> make_formula_pricing(const Rules& rules);

}  // namespace gridmarket
