// Reads a file's numbers whichever mark it uses for decimals, and never guesses at "1,234".
#pragma once

#include <string>
#include <string_view>

namespace gridmarket::formats {

/// The decimal mark that a number proves: '.' for "1.5" and "1,234.5", ',' for "1,5" and
/// "1.234.567", and 0 for "12", "1,234" and "1.234". A unit may follow the number.
char decimal_mark_in(std::string_view text);

/// The number with a point for decimals and no grouping of thousands. `mark` is the file's decimal
/// mark, or 0 if it is unknown. Throws InputError if the number does not fit it, or depends on it.
std::string with_decimal_point(std::string_view written, char mark);

}  // namespace gridmarket::formats
