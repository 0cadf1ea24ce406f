// The scenario that a log runs in when it comes without one.
#pragma once

#include "formats/settings/setting.hpp"
#include "sims/traces/trace.hpp"

namespace gridmarket::sims {

struct BareLog {
  formats::Setting document;
  /// Says what grid was chosen, and why.
  std::string notice;
};

BareLog scenario_around(const Trace& trace);

}  // namespace gridmarket::sims
