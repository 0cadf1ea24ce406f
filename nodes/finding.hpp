// One result of `gridmarket doctor`.
#pragma once

#include <cstdint>
#include <string>

namespace gridmarket::nodes {

struct Finding {
  /// A warning is of something that the owner may have meant.
  enum class Grade : std::uint8_t { kOk, kWarning, kFailed };

  /// "sandbox", "address", "peers", "images", "gpus" or the name of a back end.
  std::string check;
  Grade grade = Grade::kOk;
  std::string text;
  std::string remedy;
};

}  // namespace gridmarket::nodes
