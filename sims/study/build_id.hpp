// Tells one build of the program from another, which its version cannot.
#pragma once

#include <string>

namespace gridmarket::sims {

/// The bytes of the digest that the linker made of the running program.
std::string build_id();

}  // namespace gridmarket::sims
