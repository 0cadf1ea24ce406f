// Gives every list and pointer in a message one element, so that a seed reaches each of its fields.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "market/matching/requirement.hpp"
#include "support/described.hpp"

namespace gridmarket::testing {

class Filler {
 public:
  template <class... Fields>
  void operator()(Fields&... fields) {
    (fill(fields), ...);
  }

 private:
  static void fill(int& count) { count = 1; }
  static void fill(double& number) { number = 1; }
  static void fill(std::string& text) { text = "os"; }
  static void fill(Requirement& requirement) {
    requirement = Requirement::parse("memory >= 4GB and not os == aix");
  }
  static void fill(Attributes& attributes) {
    attributes = described({{"memory", "8GB"}, {"voltage", "1-30kV"}});
  }

  template <class T>
  void fill(std::vector<T>& list) {
    fill(list.emplace_back());
  }

  template <class T>
  void fill(std::optional<T>& value) {
    fill(value.emplace());
  }

  template <class T>
  void fill(std::shared_ptr<const T>& pointer) {
    T value{};
    fill(value);
    pointer = std::make_shared<const T>(std::move(value));
  }

  template <class T>
  void fill(T& value) {
    if constexpr (requires { value.serialize(*this); }) {
      value.serialize(*this);
    }
  }
};

template <class T>
T filled() {
  T value{};
  Filler{}(value);
  return value;
}

}  // namespace gridmarket::testing
