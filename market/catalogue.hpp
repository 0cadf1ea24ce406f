// The policies that can fill each slot, by name.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "market/auctions/auction.hpp"
#include "market/input_error.hpp"
#include "market/policies/admission.hpp"
#include "market/policies/bidding.hpp"
#include "market/policies/pricing.hpp"
#include "market/policies/selection.hpp"
#include "market/scheduling/schedule.hpp"

namespace gridmarket {

class Binding;
class BrokerState;
class Discovery;

/// The policies for one slot, each with a function that makes it from `Inputs`.
template <class Policy, class... Inputs>
class Slot {
 public:
  using Factory = std::function<std::unique_ptr<Policy>(Inputs...)>;

  explicit Slot(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  void add(std::string name, Factory factory) {
    policies_.emplace_back(std::move(name), std::move(factory));
  }

  /// Throws InputError for a name that was never added.
  std::unique_ptr<Policy> make(std::string_view name, Inputs... inputs) const {
    for (const auto& [known, factory] : policies_) {
      if (known == name) {
        return factory(inputs...);
      }
    }
    throw unknown(name_, name, names());
  }

  std::vector<std::string_view> names() const {
    std::vector<std::string_view> names;
    names.reserve(policies_.size());
    for (const auto& policy : policies_) {
      names.emplace_back(policy.first);
    }
    return names;
  }

 private:
  std::string name_;
  std::vector<std::pair<std::string, Factory>> policies_;
};

/// A program with policies of its own adds them to a copy of the standard one.
struct Catalogue {
  Slot<Pricing, const Rules&> pricing{"pricing"};
  Slot<Admission, const Rules&> admission{"admission"};
  /// A scheduler is also told its resource's cores.
  Slot<Schedule, const Rules&, int> scheduler{"scheduler"};
  Slot<Selection, const Rules&> selection{"selection"};
  /// The value `none` makes a null auction.
  Slot<Auction, const Rules&> auction{"auction"};
  /// The value `limit` makes a null policy.
  Slot<Bidding, const Rules&> bidding{"bidding"};
  Slot<Binding, BrokerState&, const Catalogue&> binding{"binding"};
  Slot<Discovery, BrokerState&> discovery{"discovery"};

  /// The policy that `rules.pricing` names, or else its formula.
  std::unique_ptr<Pricing> make_pricing(const Rules& rules) const;

  /// The names that can fill a slot, which may be any of those in Rules.
  std::vector<std::string_view> values(std::string_view slot) const;

  /// Throws InputError unless `value` can fill the slot.
  void check(std::string_view slot, const std::string& value) const;
};

/// Fills every slot but `binding` and `discovery`, which `standard_catalogue` adds.
Catalogue market_catalogue();

/// Throws InputError for slots that have no meaning together.
void check_combination(const Rules& rules);

}  // namespace gridmarket
