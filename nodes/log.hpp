// A node's log, on standard error.
#pragma once

#include <string_view>

namespace gridmarket::nodes {

enum class Verbosity { kNotices, kWarnings };

void open_log(Verbosity verbosity);
void log_notice(std::string_view text);
void log_warning(std::string_view text);

}  // namespace gridmarket::nodes
