// The `selection` slot: which of the resources that would do a broker prefers.
#pragma once

#include <memory>

#include "market/rules.hpp"
#include "market/sellers/listing.hpp"
#include "market/values/power.hpp"
#include "market/values/random.hpp"

namespace gridmarket {

/// A resource as it stands for one task.
struct Prospect {
  const Listing& listing;
  Price price;
  double load = 0;
  Time finish;
  PowerReading power;
  Time now;
};

class Colony;

class Selection {
 public:
  virtual ~Selection() = default;

  /// The lowest wins, and ties go to the resource that was drawn first.
  virtual double rank(const Prospect& prospect, Random& random) = 0;
  /// Of a selection that plans whole batches and learns from completions; otherwise null.
  virtual Colony* colony() { return nullptr; }
};

std::unique_ptr<Selection> make_cost_selection(const Rules& rules);
std::unique_ptr<Selection> make_time_selection(const Rules& rules);
std::unique_ptr<Selection> make_rate_selection(const Rules& rules);
std::unique_ptr<Selection> make_random_selection(const Rules& rules);
std::unique_ptr<Selection> make_weighted_selection(const Rules& rules);
std::unique_ptr<Selection> make_colony_selection(const Rules& rules);

}  // namespace gridmarket
