#include "formats/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace gridmarket::formats {
namespace {

struct TextColumn {
  std::size_t width = 0;
  bool numeric = true;
};

std::size_t code_points(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

std::vector<TextColumn> measure_columns(const std::vector<TextRow>& rows) {
  std::vector<TextColumn> columns;
  for (const TextRow& row : rows) {
    columns.resize(std::max(columns.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool is_number = row[i].find_first_not_of("0123456789.,-+% ±") == std::string::npos;
      columns[i].width = std::max(columns[i].width, code_points(row[i]));
      columns[i].numeric &= is_number || &row == &rows.front();
    }
  }
  return columns;
}

}  // namespace

std::string text_table(const std::vector<TextRow>& rows) {
  const std::vector<TextColumn> columns = measure_columns(rows);
  std::string table;
  for (const TextRow& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += columns[i].numeric ? fmt::format("{:>{}}  ", row[i], columns[i].width)
                                 : fmt::format("{:<{}}  ", row[i], columns[i].width);
    }
    std::ranges::replace_if(line, [](unsigned char byte) { return std::iscntrl(byte); }, ' ');
    line.erase(line.find_last_not_of(' ') + 1);
    table += line + '\n';
  }
  return table;
}

}  // namespace gridmarket::formats
