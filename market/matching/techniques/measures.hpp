// What the techniques share: ways to measure every resource of a table, from 0 to 1.
#pragma once

#include <span>
#include <vector>

#include "market/matching/techniques/technique.hpp"

namespace gridmarket {

using PreferenceMeasure = std::vector<double> (*)(const AttributeTable&, const Preference&);

/// 1 where a condition is met and 0 where not; for `max` and `min`, the way from worst to best.
std::vector<double> fulfilment(const AttributeTable& table, const Preference& preference);

/// Whether a preference names an amount, which a resource can miss by more or by less.
bool names_an_amount(const Preference& preference);

/// The extent of the attribute that a preference names, widened to take in the amount wanted.
Extent extent_for(const AttributeTable& table, const Comparison& comparison);

/// The weighted mean of a measure over `preferences`; 1 if there are none.
std::vector<double> mean_measure(const AttributeTable& table,
                                 std::span<const Preference> preferences,
                                 PreferenceMeasure measure);

/// The request's preferences or, with none, the very amounts that it requires: then the tightest
/// fit is best, and large resources stay free for those who need them.
std::vector<Preference> ideal_of(const MatchRequest& request);

/// The share of preferences met, times each resource's merit over the best eligible one's.
std::vector<double> degrees_by_merit(const Grading& grading, std::span<const double> merits);

/// Each resource's clock, or else its `speed`, or else 1.
std::vector<double> gigahertz_of(const AttributeTable& table);

/// Each resource's number under `name`, or 0.
std::vector<double> numbers_of(const AttributeTable& table, std::string_view name);

}  // namespace gridmarket
