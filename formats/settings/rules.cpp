#include "formats/settings/rules.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "market/matching/language/words.hpp"

namespace gridmarket::formats {
namespace {

constexpr Range kFraction{0, 1};
constexpr Range kWeight{0, 1e6};
constexpr Range kEffort{1, 10'000};
/// A shorter period would flood a run with timers.
constexpr Range kPeriod{.least = 1e-3};

void read_slot(Table& table, std::string_view key, std::string& value, const Catalogue& catalogue) {
  const bool given = table.has(key);
  table.read(key, value);
  if (!given) {
    return;
  }
  try {
    catalogue.check(key, value);
  } catch (const InputError&) {
    // The name was tried as typed first, because a custom policy may have capitals in its name.
    value = folded(value);
    table.check(key, [&] { catalogue.check(key, value); });
  }
}

void read_reprice_events(Table& table, RepriceEvents& events) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"acceptance", "completion", "time_slice"});
  const std::array flags{&events.acceptance, &events.completion, &events.time_slice};
  std::vector<std::string> chosen;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (std::exchange(*flags[i], false)) {
      chosen.emplace_back(kNames[i]);
    }
  }
  table.read("reprice_on", chosen);
  for (const std::string& event : chosen) {
    const auto name = std::ranges::find_if(
        kNames, [&](std::string_view known) { return same_key(known, event); });
    if (name == kNames.end()) {
      throw table.error("reprice_on", unknown("event", event, kNames).what());
    }
    *flags.at(name - kNames.begin()) = true;
  }
}

void read_parameters(Table& table, Rules& rules) {
  table.read("quotes", rules.quotes, {1, kMostQuotes});
  table.read("retry", rules.retry, kPeriod);
  table.read("call_window", rules.call_window);
  table.read("auction_window", rules.auction_window);
  table.read("auction_step", rules.auction_step, {.least = 1e-6});
  table.read("threshold", rules.threshold, kWeight);
  table.find("steepness", rules.steepness, {.least = 1e-12});
  read_reprice_events(table, rules.reprice_on);
  table.read("time_slice", rules.time_slice, kPeriod);
  table.read("quantum", rules.quantum, kPeriod);
  table.read("keep_alive", rules.keep_alive);
  table.read("lease", rules.lease);
  table.read("lookahead", rules.lookahead);
  table.read("award_grace", rules.award_grace);
  table.read("owner_first", rules.owner_first);
}

void read_parameters(Table table, WeightedRules& rules) {
  table.read("cpu_weight", rules.cpu_weight, kWeight);
  table.read("memory_weight", rules.memory_weight, kWeight);
  table.read("least_gigahertz", rules.least_gigahertz, kPositive);
  table.read("least_memory", rules.least_memory, {.least = 1});
  table.finish();
  if (rules.cpu_weight + rules.memory_weight == 0) {
    throw table.error("cpu_weight", "cannot be 0 when memory_weight is 0 too");
  }
}

void read_parameters(Table table, KapacRules& rules) {
  table.read("neighbours", rules.neighbours, kEffort);
  table.read("similarity", rules.similarity, kFraction);
  table.read("availability", rules.availability, kFraction);
  table.finish();
}

void read_parameters(Table table, ColonyRules& rules) {
  table.read("ants", rules.ants, kEffort);
  table.read("rounds", rules.rounds, {0, kEffort.most});
  table.read("alpha", rules.alpha, {0, 10});
  table.read("beta", rules.beta, {0, 10});
  table.read("evaporation", rules.evaporation, kFraction);
  table.finish();
}

}  // namespace

Rules read_rules(Table& table, Rules inherited, const Catalogue& catalogue) {
  Rules rules = std::move(inherited);
  const bool has_preset = table.has("preset");
  table.read("preset", rules.preset);
  if (has_preset) {
    table.check("preset", [&] { apply_preset(rules, folded(rules.preset)); });
  }
  for (const auto& [key, value] : kPresetSlots) {
    // No requests compete under on-arrival binding, so any inherited auction is turned off.
    if (key == "auction" && rules.binding == "on-arrival") {
      rules.auction = "none";
    }
    read_slot(table, key, rules.*value, catalogue);
  }
  read_slot(table, "bidding", rules.bidding, catalogue);
  read_slot(table, "aggregation", rules.aggregation, catalogue);
  read_parameters(table, rules);
  read_parameters(table.table("weighted"), rules.weighted);
  read_parameters(table.table("kapac"), rules.kapac);
  read_parameters(table.table("colony"), rules.colony);
  table.check("", [&] { check_combination(rules); });
  return rules;
}

}  // namespace gridmarket::formats
