// A parser, as the fuzzer and the ordinary tests both drive it.
#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gridmarket::testing {

struct FuzzTarget {
  std::string_view name;
  /// Whether the parser accepted `input`. Whatever this throws is a finding.
  bool (*accepts)(std::string_view input);
  /// Inputs that it accepts, for the fuzzer to start from.
  std::vector<std::string> (*seeds)();
};

FuzzTarget frames_target();
FuzzTarget tokens_target();
FuzzTarget logs_target();
FuzzTarget requirements_target();

inline std::array<FuzzTarget, 4> fuzz_targets() {
  return {frames_target(), tokens_target(), logs_target(), requirements_target()};
}

inline void insist(bool holds, const char* claim) {
  if (!holds) {
    throw std::logic_error(std::string("it is false that ") + claim);
  }
}

}  // namespace gridmarket::testing
