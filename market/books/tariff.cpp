#include "market/books/tariff.hpp"

#include <algorithm>
#include <utility>

namespace gridmarket {

bool Tariff::update(const Listing& listing, double load, double waiting, Time now) {
  const Price previous = load_ < 0 ? listing.base_price : price_;
  const double credits = pricing_->price({listing.base_price, previous, load, waiting, now});
  price_ = credits < listing.max_price.credits() ? Price::from_credits(std::max(credits, 0.0))
                                                 : listing.max_price;
  return std::exchange(load_, load) != load || price_ != previous;
}

}  // namespace gridmarket
