// Checks what bad input is told.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "market/input_error.hpp"

namespace gridmarket::testing {

/// Checks that `action` throws an InputError whose message holds `expected`.
template <class Action>
void check_refusal(const std::string& expected, Action action) {
  CHECK_THROWS_WITH_AS(action(), doctest::Contains(expected.c_str()), InputError);
}

}  // namespace gridmarket::testing
