#include "market/formula.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <numbers>

#include "market/input_error.hpp"

namespace gridmarket {
namespace {

constexpr std::size_t kLongestFormula = 1000;

/// muParser would take `load = 0` as an assignment to `load`.
void refuse_assignment(const std::string& text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (std::string_view("=!<>").find(text[at]) != std::string_view::npos && text[at + 1] == '=') {
      ++at;
    } else if (text[at] == '=') {
      throw InputError("'=' would assign; write '==' to compare");
    }
  }
}

}  // namespace

Formula::Formula(std::string_view purpose, std::string text,
                 std::span<const std::string_view> variables)
    : purpose_(purpose),
      text_(std::move(text)),
      variables_(variables),
      values_(variables.size()),
      parser_(std::make_unique<mu::Parser>()) {
  if (text_.size() > kLongestFormula) {
    throw InputError(
        fmt::format("a {} formula is at most {} characters", purpose_, kLongestFormula));
  }
  try {
    compile();
  } catch (const mu::ParserError& error) {
    throw InputError(error.GetMsg()).at(name());
  } catch (const InputError& error) {
    throw error.at(name());
  }
}

Formula::~Formula() = default;

double Formula::evaluate(std::initializer_list<double> values) {
  std::copy_n(values.begin(), std::min(values.size(), values_.size()), values_.begin());
  return parser_->Eval();
}

std::string Formula::name() const {
  return fmt::format("{} formula '{}'", purpose_, text_);
}

std::string Formula::last_values() const {
  std::vector<std::string> parts;
  for (std::size_t place = 0; place < values_.size(); ++place) {
    if (uses(variables_[place])) {
      parts.push_back(fmt::format("{} = {}", variables_[place], values_[place]));
    }
  }
  return parts.empty() ? "any input" : fmt::to_string(fmt::join(parts, ", "));
}

void Formula::compile() {
  refuse_assignment(text_);
  for (std::size_t place = 0; place < values_.size(); ++place) {
    parser_->DefineVar(std::string(variables_[place]), &values_[place]);
  }
  parser_->DefineConst("pi", std::numbers::pi);
  parser_->SetExpr(text_);
  for (const auto& [variable, value] : parser_->GetUsedVar()) {
    if (value == nullptr) {
      throw unknown("variable", variable, variables_);
    }
    used_.push_back(variable);
  }
  parser_->Eval();
  if (parser_->GetNumResults() != 1) {
    throw InputError("a comma separates two results; write decimals with a point");
  }
}

}  // namespace gridmarket
