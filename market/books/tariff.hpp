// A resource's posted price, and when it is due to be computed again.
#pragma once

#include "market/policies/pricing.hpp"
#include "market/sellers/listing.hpp"

namespace gridmarket {

class Tariff {
 public:
  explicit Tariff(std::unique_ptr<Pricing> pricing) : pricing_(std::move(pricing)) {}

  Price price() const { return price_; }
  /// The load that the price came from.
  double load() const { return load_; }

  /// Returns whether the price or its load has changed.
  bool update(const Listing& listing, double load, double waiting, Time now, Random& random);

  Pricing& pricing() const { return *pricing_; }
  bool discounts() const { return pricing_->discounts(); }
  /// Whether a time slice could change the price.
  bool stale(double load) const { return load != load_ || pricing_->drifts(); }

 private:
  std::unique_ptr<Pricing> pricing_;
  Price price_;
  /// Negative until the first update.
  double load_ = -1;
};

}  // namespace gridmarket
