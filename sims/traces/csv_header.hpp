// Finds a CSV log's header row, below any title, and learns the separator from it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/text/text_file.hpp"

namespace gridmarket::sims {

/// The first three columns are required.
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
  kValue,
  kId,
  kAfter,
};

inline constexpr auto kLogColumns = std::to_array<std::string_view>(
    {"user", "submit", "length", "cores", "estimate", "deadline", "budget", "bid", "requires",
     "input_size", "output_size", "value", "id", "after"});

struct CsvHeader {
  char separator = ',';
  std::vector<std::string> cells;
  /// For each LogColumn, its index in a row, if the log has it.
  std::array<std::optional<std::size_t>, kLogColumns.size()> places;
  std::vector<std::string> ignored;
};

/// Throws InputError with the file and line.
CsvHeader read_csv_header(formats::TextFile& file);

}  // namespace gridmarket::sims
