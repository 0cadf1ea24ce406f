// Aligned columns for a person to read.
#pragma once

#include <string>
#include <vector>

namespace gridmarket::formats {

using TextRow = std::vector<std::string>;

/// The first row is the heading. A column of numbers is aligned on the right. Control characters
/// are blanked, so that a name cannot drive the terminal.
std::string text_table(const std::vector<TextRow>& rows);

}  // namespace gridmarket::formats
