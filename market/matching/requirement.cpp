#include "market/matching/requirement.hpp"

#include <algorithm>

#include "market/matching/grammar.hpp"
#include "market/matching/sense.hpp"
#include "market/matching/words.hpp"

namespace gridmarket {

Requirement Requirement::parse(std::string_view text) {
  Requirement requirement;
  if (!without_margins(text).empty()) {
    requirement.root_ = std::make_shared<const Condition>(parse_condition(text));
  }
  return requirement;
}

bool Requirement::met_by(const Attributes& attributes) const {
  return empty() || root_->met_by(attributes);
}

const std::string& Requirement::text() const {
  static const std::string kNoText;
  return empty() ? kNoText : root_->text;
}

std::span<const Condition> Requirement::clauses() const {
  if (empty()) {
    return {};
  }
  if (root_->kind == Condition::Kind::kAll) {
    return root_->parts;
  }
  return {root_.get(), 1};
}

std::string Requirement::blame(std::span<const Attributes* const> resources) const {
  std::string_view culprit;
  auto fewest = std::ssize(resources) + 1;
  for (const Condition& clause : clauses()) {
    const auto left = std::ranges::count_if(
        resources, [&](const Attributes* resource) { return clause.met_by(*resource); });
    if (left < fewest) {
      fewest = left;
      culprit = clause.text;
    }
  }
  return std::string(culprit);
}

void Requirement::check_against(std::span<const Attributes* const> resources) const {
  if (!empty()) {
    check_sense(*root_, resources);
  }
}

}  // namespace gridmarket
