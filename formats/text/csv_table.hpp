// Reads a CSV file whose columns are the user's own.
#pragma once

#include <deque>
#include <functional>

#include "formats/text/csv_rows.hpp"
#include "formats/text/text_file.hpp"

namespace gridmarket::formats {

/// Every function throws InputError with the file and line.
class CsvTable {
 public:
  /// Finds the header and the separator. The header is the first row with the most names that are
  /// wanted, or with none, the first row.
  CsvTable(TextFile& file, const std::function<bool(const std::string&)>& is_wanted);

  const std::vector<std::string>& columns() const { return columns_; }
  /// A cell for each column. It passes over empty rows, and the header where files were joined.
  std::optional<std::vector<std::string>> next_row();
  /// "FILE:LINE" of that row, or of the header.
  std::string place() const { return file_.place_of(row_line_); }

 private:
  std::optional<std::string> next_line();

  TextFile& file_;
  /// The lines that were read while looking for the header, and lie below it.
  std::deque<std::string> held_;
  std::vector<std::string> columns_;
  char separator_ = ',';
  std::size_t line_ = 0;
  std::size_t row_line_ = 1;
};

}  // namespace gridmarket::formats
