// Writes a resource's attributes in one expression.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

#include "market/matching/attributes.hpp"

namespace gridmarket::testing {

inline Attributes described(
    std::initializer_list<std::pair<std::string_view, std::string_view>> entries) {
  Attributes attributes;
  for (const auto& [name, text] : entries) {
    attributes.set(name, text);
  }
  return attributes;
}

}  // namespace gridmarket::testing
