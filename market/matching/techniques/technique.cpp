#include "market/matching/techniques/technique.hpp"

#include <array>
#include <utility>

#include "market/input_error.hpp"

namespace gridmarket {
namespace {

constexpr auto kTechniques = std::to_array<std::pair<std::string_view, Technique>>({
    {"exact", grade_exactly},
    {"assignment", grade_by_closeness},
    {"correlation", grade_by_correlation},
    {"regression", grade_by_regression},
    {"weighted", grade_by_spare_power},
});

}  // namespace

Technique find_technique(std::string_view name) {
  std::vector<std::string_view> names;
  for (const auto& [known, technique] : kTechniques) {
    if (known == name) {
      return technique;
    }
    names.push_back(known);
  }
  throw unknown("matching technique", name, names);
}

}  // namespace gridmarket
