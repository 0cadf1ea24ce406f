// Moments on the command line.
#pragma once

#include <string>

#include "market/values/time.hpp"

namespace gridmarket::cli {

/// "+30m", a bare duration, or ISO 8601, which is local without a zone. Throws InputError.
Time parse_moment(const std::string& moment);
/// How far off a moment is. Throws InputError, also for one in the past.
Duration time_until(const std::string& moment);

Time wall_clock();
/// ISO 8601 in local time, with its zone.
std::string format_moment(Time time);

}  // namespace gridmarket::cli
