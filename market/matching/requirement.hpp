// What a resource must be for a task to go there, such as `memory >= 4GB and os == linux`.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "market/matching/attributes.hpp"

namespace gridmarket {

struct Condition;

/// Immutable, and cheap to copy. The default is empty, and always met.
class Requirement {
 public:
  /// Blank text is the empty requirement. Throws InputError with the column.
  static Requirement parse(std::string_view text);

  bool empty() const { return root_ == nullptr; }
  bool met_by(const Attributes& attributes) const;
  const std::string& text() const;
  /// The conditions that `and` joins at the top level.
  std::span<const Condition> clauses() const;

  /// The clause that rules out the most of `resources`, the first among equals.
  std::string blame(std::span<const Attributes* const> resources) const;
  /// The same, for a caller that can count how many resources meet a clause.
  std::string blame_by(const std::function<std::ptrdiff_t(const Condition&)>& meeting) const;

  /// Throws InputError for an attribute that is neither well known nor on any of `resources`, and
  /// for units that none of them measures it in.
  void check_against(std::span<const Attributes* const> resources) const;

  bool operator==(const Requirement& other) const { return text() == other.text(); }

  template <class Archive>
  void save(Archive& archive) const {
    archive(text());
  }
  template <class Archive>
  void load(Archive& archive) {
    std::string source;
    archive(source);
    *this = parse(source);
  }

 private:
  std::shared_ptr<const Condition> root_;
};

}  // namespace gridmarket
