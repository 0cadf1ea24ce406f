// What a command tells its user beside its results, on standard error.
#pragma once

#include <string>
#include <vector>

namespace gridmarket::cli {

/// Control characters are blanked, as a peer or a log may have chosen the words.
void print_notice(std::string text);
void print_notices(const std::vector<std::string>& notices);

}  // namespace gridmarket::cli
