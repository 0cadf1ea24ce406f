// The settings that a participant trades by: a value for each slot, and the slots' parameters.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "market/values/bytes.hpp"
#include "market/values/money.hpp"
#include "market/values/time.hpp"

namespace gridmarket {

/// The events on which a resource recomputes its price.
struct RepriceEvents {
  bool acceptance = true;
  bool completion = true;
  bool time_slice = true;
};

/// Of the `weighted` selection.
struct WeightedRules {
  double cpu_weight = 6;
  double memory_weight = 4;
  double least_gigahertz = 1;
  Bytes least_memory{256'000'000};
};

/// Of the `kapac` admission.
struct KapacRules {
  int neighbours = 5;
  double similarity = 0.1;
  double availability = 0.5;
};

/// Of the `ant-colony` selection.
struct ColonyRules {
  int ants = 10;
  int rounds = 20;
  double alpha = 1;
  double beta = 2;
  double evaporation = 0.1;
};

/// The defaults are the `dirssg` preset.
struct Rules {
  std::string preset = "dirssg";

  std::string binding = "on-arrival";
  /// A policy's name, or else a formula.
  std::string pricing = "load";
  std::string admission = "guarantee";
  std::string scheduler = "time-shared";
  std::string selection = "cost";
  std::string discovery = "pull";
  std::string auction = "none";
  std::string bidding = "limit";
  std::string matching = "exact";
  std::string aggregation = "categorized";

  /// How many resources a broker approaches for one task.
  int quotes = 8;
  /// How long a broker waits after every resource has refused.
  Duration retry = 5s;
  /// How long late binding gathers calls, beyond the round trip.
  Duration call_window = 100ms;
  Duration auction_window = 1s;
  /// By how much the price moves at a time in an `english` or a `dutch` auction.
  Price auction_step{1000};

  /// The load above which the `load` price rises with the square.
  double threshold = 0.7;
  /// The divisor of that square. Absent, it is 10 ÷ the base price.
  std::optional<double> steepness;
  RepriceEvents reprice_on;
  Duration time_slice = 10s;

  /// A turn of the `round-robin` scheduler.
  Duration quantum = 1s;

  /// The period of keep-alives and of pushed reports; 0 turns them off.
  Duration keep_alive = 30s;
  /// How long an attempt, a hold or a subscription lasts unless it is renewed. 0 is for ever.
  Duration lease = 0s;
  /// Under late binding, a resource also calls for the short tasks that it expects to start within
  /// this time, so that no core waits for a round trip.
  Duration lookahead = 100ms;
  /// A resource adds this to the time that it books for an auctioned task, so that the task still
  /// fits if its offer comes late.
  Duration award_grace = 0s;
  /// Under late binding, whether a resource evicts others' tasks for its owner's, if those find no
  /// idle core anywhere.
  bool owner_first = true;
  /// Whether a formula that gives no finite price is an error. No key sets it: a simulation stops
  /// to show the formula's inputs, while a node must go on.
  bool finite_prices_only = true;

  WeightedRules weighted;
  KapacRules kapac;
  ColonyRules colony;

  /// The length of `count` leases, or kForever if they never run out.
  Duration leases(double count) const {
    return lease == Duration{} ? kForever : from_seconds(count * to_seconds(lease));
  }
};

/// The defaults for a network in which messages can be late or lost: a real one, or a simulated one
/// with faults.
inline Rules rules_for_real_network() {
  return {.lease = 15s, .award_grace = 3s};
}

/// Whether a resource reports to its site's table. Under late binding its calls are its reports.
inline bool reports_to_site(const Rules& rules) {
  return rules.discovery == "push-pull" && rules.binding == "on-arrival";
}

/// Fills every slot of `rules` from a preset, and leaves its parameters. Throws InputError.
void apply_preset(Rules& rules, std::string_view preset);

}  // namespace gridmarket
