#include "market/matching/language/scanner.hpp"

#include <fmt/format.h>

#include "market/matching/language/words.hpp"

namespace gridmarket {
namespace {

constexpr std::string_view kWordEnds = " \t\r\n()<>=!&|,;\"'";

bool is_quote_mark(char letter) {
  return letter == '"' || letter == '\'';
}

/// Of the token that `rest` starts with; 0 if it opens a quotation and never closes it.
std::size_t token_length(std::string_view rest) {
  if (is_quote_mark(rest[0])) {
    return rest.find(rest[0], 1) + 1;
  }
  for (const std::string_view sign : {"==", "!=", "<=", ">=", "&&", "||"}) {
    if (rest.starts_with(sign)) {
      return sign.size();
    }
  }
  return std::max<std::size_t>(1, rest.find_first_of(kWordEnds));
}

}  // namespace

ExpressionScanner::ExpressionScanner(std::string_view text) : text_(text) {
  advance();
}

void ExpressionScanner::advance() {
  taken_ = start_ + token_.size();
  start_ = std::min(text_.find_first_not_of(kBlankLetters, taken_), text_.size());
  const std::string_view rest = text_.substr(start_);
  token_ = rest.empty() ? rest : rest.substr(0, token_length(rest));
  if (token_.empty() && !rest.empty()) {
    throw fault_at(start_, InputError("this quotation is never closed"));
  }
}

bool ExpressionScanner::accept(std::string_view token) {
  if (!same_word(token_, token)) {
    return false;
  }
  advance();
  return true;
}

std::string_view ExpressionScanner::word(std::string_view what) {
  const std::string_view token = token_;
  const bool quoted = !at_end() && is_quote_mark(token[0]);
  if (at_end() || (!quoted && kWordEnds.find(token[0]) != std::string_view::npos)) {
    throw expected(what);
  }
  advance();
  return quoted ? token.substr(1, token.size() - 2) : token;
}

std::string_view ExpressionScanner::since(std::size_t position) const {
  return text_.substr(position, taken_ - position);
}

InputError ExpressionScanner::expected(std::string_view what) const {
  const std::string found = at_end() ? "the end" : fmt::format("'{:.40}'", token_);
  return fault_at(start_, InputError(fmt::format("expected {}, but found {}", what, found)));
}

InputError ExpressionScanner::fault_at(std::size_t position, const InputError& cause) {
  return cause.at(fmt::format("column {}", position + 1));
}

}  // namespace gridmarket
