#include "market/matching/requirement.hpp"

#include <algorithm>
#include <iterator>

#include "market/matching/language/grammar.hpp"
#include "market/matching/language/sense.hpp"
#include "market/matching/language/words.hpp"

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
  return blame_by([&](const Condition& clause) {
    return std::ranges::count_if(
        resources, [&](const Attributes* resource) { return clause.met_by(*resource); });
  });
}

std::string Requirement::blame_by(
    const std::function<std::ptrdiff_t(const Condition&)>& meeting) const {
  std::vector<std::ptrdiff_t> counts;
  std::ranges::transform(clauses(), std::back_inserter(counts), meeting);
  return empty() ? "" : clauses()[std::ranges::min_element(counts) - counts.begin()].text;
}

void Requirement::check_against(std::span<const Attributes* const> resources) const {
  if (!empty()) {
    check_sense(*root_, resources);
  }
}

}  // namespace gridmarket
