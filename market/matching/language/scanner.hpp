// Cuts the text of a requirement into words and signs, and names the column of a fault.
#pragma once

#include <string_view>

#include "market/input_error.hpp"

namespace gridmarket {

class ExpressionScanner {
 public:
  explicit ExpressionScanner(std::string_view text);

  /// The next word, quoted text or sign; empty at the end.
  std::string_view peek() const { return token_; }
  bool at_end() const { return token_.empty(); }
  std::size_t position() const { return start_; }

  /// Moves past the next token if it is this one, in any letter case.
  bool accept(std::string_view token);
  /// Moves past a word or quoted text, and gives it without quotes. Throws `expected(what)`.
  std::string_view word(std::string_view what);
  /// The text from an earlier position to the end of the last token taken.
  std::string_view since(std::size_t position) const;

  InputError expected(std::string_view what) const;
  static InputError fault_at(std::size_t position, const InputError& cause);

 private:
  void advance();

  std::string_view text_;
  std::string_view token_;
  std::size_t start_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace gridmarket
