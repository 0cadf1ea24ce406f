// Finds the row of a CSV log that names its columns, below any title, and so its separator.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/text/text_file.hpp"

namespace gridmarket::sims {

inline constexpr std::size_t kMostTitleRows = 100;

/// The first three must be there.
enum class LogColumn : std::uint8_t {
  kUser,
  kSubmit,
  kLength,
  kCores,
  kEstimate,
  kDeadline,
  kBudget,
  kBid,
  kRequires,
  kInputSize,
  kOutputSize,
};

inline constexpr auto kLogColumns =
    std::to_array<std::string_view>({"user", "submit", "length", "cores", "estimate", "deadline",
                                     "budget", "bid", "requires", "input_size", "output_size"});

struct CsvHeader {
  char separator = ',';
  std::vector<std::string> cells;
  /// For each LogColumn.
  std::array<std::optional<std::size_t>, kLogColumns.size()> places;
  std::vector<std::string> ignored;
};

/// Throws InputError with the file and line.
CsvHeader read_csv_header(formats::TextFile& file);

}  // namespace gridmarket::sims
