// The error for anything that a user gave us wrongly, and the wording that such errors share.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gridmarket {

/// Ends a command with exit code 2. Each caller that knows more of the place adds it with `at`.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// The same error, as "PLACE: CAUSE".
  InputError at(std::string_view place) const;
};

/// "unknown KIND 'WORD'", with the nearest known word if one is close, or else with all of them.
InputError unknown(std::string_view kind, std::string_view word,
                   std::span<const std::string_view> known);

}  // namespace gridmarket
