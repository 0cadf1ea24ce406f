// An arithmetic formula that a user writes, over named variables.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mu {
class Parser;
}

namespace gridmarket {

class Formula {
 public:
  /// `purpose` names the formula in errors, such as "pricing". `variables` must outlive it.
  /// Throws InputError if the text does not parse, or names another variable.
  Formula(std::string_view purpose, std::string text, std::span<const std::string_view> variables);
  ~Formula();
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;

  /// The variables that the text names.
  const std::vector<std::string>& used() const { return used_; }
  bool uses(std::string_view variable) const { return std::ranges::count(used_, variable) > 0; }

  /// `values` has one for each variable, in their order. The result may be infinite or NaN.
  double evaluate(std::initializer_list<double> values);

  /// "pricing formula 'price * 2'"
  std::string name() const;
  /// The values that the last evaluation used: "price = 1, load = 0.5".
  std::string last_values() const;

 private:
  void compile();

  std::string purpose_;
  std::string text_;
  std::span<const std::string_view> variables_;
  /// The parser reads these in place.
  std::vector<double> values_;
  std::vector<std::string> used_;
  std::unique_ptr<mu::Parser> parser_;
};

}  // namespace gridmarket
