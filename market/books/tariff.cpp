#include "market/books/tariff.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gridmarket {

bool Tariff::update(const Listing& listing, double load, double waiting, Time now, Random& random) {
  const Price previous = load_ < 0 ? listing.base_price : price_;
  const double credits =
      pricing_->price({listing.base_price, previous, load, waiting, now, random});
  if (std::isnan(credits)) {
    price_ = previous;
  } else if (credits < listing.max_price.credits()) {
    price_ = Price::from_credits(std::max(credits, 0.0));
  } else {
    price_ = listing.max_price;
  }
  return std::exchange(load_, load) != load || price_ != previous;
}

}  // namespace gridmarket
