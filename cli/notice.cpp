#include "cli/notice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace gridmarket::cli {

void print_notice(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  fmt::print(stderr, "gridmarket: {}\n", text);
}

void print_notices(const std::vector<std::string>& notices) {
  std::ranges::for_each(notices, print_notice);
}

}  // namespace gridmarket::cli
