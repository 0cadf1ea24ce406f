#include "sims/scenario/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "market/input_error.hpp"

namespace gridmarket::sims {

void check_name(std::string_view name) {
  if (name.empty() || name.size() > kLongestName) {
    throw InputError(fmt::format("a name has from 1 to {} bytes", kLongestName));
  }
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter < ' '; })) {
    throw InputError("a name cannot hold a line break or another control character");
  }
  if (name == "market" || name.starts_with("meta-broker")) {
    throw InputError("the names 'market' and 'meta-broker' are kept for the market's own servers");
  }
}

}  // namespace gridmarket::sims
