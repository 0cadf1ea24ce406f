#include "formats/text/csv_rows.hpp"

#include <csv.h>
#include <fmt/format.h>

#include "formats/text/text_file.hpp"
#include "market/matching/language/words.hpp"

namespace gridmarket::formats {

void check_row_width(const std::vector<std::string>& cells, std::size_t columns, char separator) {
  for (std::size_t place = columns; place < cells.size(); ++place) {
    if (!cells[place].empty()) {
      throw InputError(fmt::format(
          "the row has {} cells and the header {}; put a value that holds '{}' in quotes",
          cells.size(), columns, separator));
    }
  }
}

CsvRows::CsvRows(char separator)
    : parser_(new csv_parser{}, [](csv_parser* parser) {
        csv_free(parser);
        delete parser;
      }) {
  csv_init(parser_.get(), CSV_REPALL_NL);
  csv_set_delim(parser_.get(), separator);
}

bool CsvRows::feed(std::string_view line) {
  if (!within_row()) {
    cells_.clear();
  }
  row_bytes_ += line.size() + 1;
  if (row_bytes_ > kLongestLine + 1) {
    throw InputError(fmt::format("a quote is still open after {} bytes", kLongestLine));
  }
  const auto end_cell = [](void* text, std::size_t size, void* rows) {
    const std::string_view cell(static_cast<const char*>(text), size);
    static_cast<CsvRows*>(rows)->cells_.emplace_back(without_margins(cell));
  };
  const auto end_row = [](int /*ending*/, void* rows) {
    static_cast<CsvRows*>(rows)->row_bytes_ = 0;
  };
  for (const std::string_view part : {line, std::string_view("\n")}) {
    if (csv_parse(parser_.get(), part.data(), part.size(), end_cell, end_row, this) < part.size()) {
      throw InputError(csv_strerror(csv_error(parser_.get())));
    }
  }
  return !within_row();
}

}  // namespace gridmarket::formats
