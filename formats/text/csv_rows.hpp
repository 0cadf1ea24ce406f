// Splits lines of CSV into cells, with libcsv.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace gridmarket::formats {

/// The separators that a file may have, the likeliest first.
inline constexpr std::array kCsvSeparators{',', ';', '\t', '|'};
/// The most rows above a header.
inline constexpr std::size_t kMostTitleRows = 100;

/// Throws InputError if a row has a value beyond the header's last column.
void check_row_width(const std::vector<std::string>& cells, std::size_t columns, char separator);

class CsvRows {
 public:
  explicit CsvRows(char separator);

  /// Takes a line, and returns whether it ends a row, which it does unless a quote is still open.
  /// Throws InputError for a row longer than kLongestLine.
  bool feed(std::string_view line);
  bool within_row() const { return row_bytes_ > 0; }

  /// The cells of the row that just ended, without leading or trailing blanks.
  const std::vector<std::string>& cells() const { return cells_; }

 private:
  std::shared_ptr<csv_parser> parser_;
  std::vector<std::string> cells_;
  std::size_t row_bytes_ = 0;
};

}  // namespace gridmarket::formats
