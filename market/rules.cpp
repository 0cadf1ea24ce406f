#include "market/rules.hpp"

#include <array>
#include <vector>

#include "market/input_error.hpp"

namespace gridmarket {
namespace {

struct Preset {
  std::string_view name;
  std::string_view binding;
  std::string_view pricing;
  std::string_view admission;
  std::string_view scheduler;
  std::string_view discovery;
  std::string_view auction;
};

constexpr std::array kPresets{
    Preset{"dirssg", "on-arrival", "load", "guarantee", "time-shared", "pull", "none"},
    Preset{"nimrodg", "on-arrival", "fixed", "always", "time-shared", "pull", "none"},
    Preset{"popcorn", "batch", "fixed", "guarantee", "fcfs", "push", "double"},
    Preset{"metabroker", "batch", "fixed", "guarantee", "fcfs", "push-pull", "first-price"},
    Preset{"late-binding", "late", "load", "guarantee", "backfill", "push", "rolling"},
    Preset{"spot", "late", "fixed", "guarantee", "backfill", "push", "spot"},
};

}  // namespace

void apply_preset(Rules& rules, std::string_view preset) {
  std::vector<std::string_view> names;
  for (const Preset& known : kPresets) {
    if (known.name == preset) {
      rules.preset = known.name;
      rules.binding = known.binding;
      rules.pricing = known.pricing;
      rules.admission = known.admission;
      rules.scheduler = known.scheduler;
      rules.selection = "cost";
      rules.discovery = known.discovery;
      rules.auction = known.auction;
      rules.matching = "exact";
      return;
    }
    names.push_back(known.name);
  }
  throw unknown("preset", preset, names);
}

}  // namespace gridmarket
