// The policies that can fill each slot, by name.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "market/input_error.hpp"
#include "market/policies/admission.hpp"
#include "market/policies/pricing.hpp"
#include "market/policies/selection.hpp"
#include "market/scheduling/schedule.hpp"

namespace gridmarket {

template <class Policy, class... Extra>
class Slot {
 public:
  using Factory = std::function<std::unique_ptr<Policy>(const Rules&, Extra...)>;

  explicit Slot(std::string name) : name_(std::move(name)) {}

  void add(std::string name, Factory factory) {
    policies_.emplace_back(std::move(name), std::move(factory));
  }

  /// Throws InputError for a name that was never added.
  std::unique_ptr<Policy> make(std::string_view name, const Rules& rules, Extra... extra) const {
    for (const auto& [known, factory] : policies_) {
      if (known == name) {
        return factory(rules, extra...);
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
  Slot<Pricing> pricing{"pricing"};
  Slot<Admission> admission{"admission"};
  Slot<Schedule, int> scheduler{"scheduler"};
  Slot<Selection> selection{"selection"};

  /// The policy that `rules.pricing` names, or else its formula.
  std::unique_ptr<Pricing> make_pricing(const Rules& rules) const;

  /// The names that can fill a slot, which may be any of those in Rules.
  std::vector<std::string_view> values(std::string_view slot) const;

  /// Throws InputError unless `value` can fill the slot.
  void check(std::string_view slot, const std::string& value) const;
};

Catalogue standard_catalogue();

/// Throws InputError for slots that have no meaning together.
void check_combination(const Rules& rules);

}  // namespace gridmarket
