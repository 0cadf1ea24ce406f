#include "formats/text/csv_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "market/input_error.hpp"

namespace gridmarket::formats {

CsvTable::CsvTable(TextFile& file, const std::function<bool(const std::string&)>& is_wanted)
    : file_(file) {
  // By wanted names, then the earlier line, then the more columns.
  std::tuple<std::ptrdiff_t, std::ptrdiff_t, std::size_t> best{-1, 0, 0};
  // A line is data, and not the header, if an earlier one filled as many columns.
  std::set<std::pair<char, std::size_t>> full_widths;
  for (std::optional<std::string_view> line;
       held_.size() <= kMostTitleRows && (line = file.next_line());) {
    held_.emplace_back(*line);
    for (const char separator : kCsvSeparators) {
      CsvRows rows(separator);
      rows.feed(*line);
      const std::vector<std::string>& cells = rows.cells();
      const std::tuple score{std::ranges::count_if(cells, is_wanted), -std::ssize(held_),
                             cells.size()};
      if (line->find_first_not_of(",;|\t \"") == std::string_view::npos || cells.empty() ||
          full_widths.contains({separator, cells.size()})) {
        continue;
      }
      // R leaves the first column without a name.
      if (std::none_of(cells.begin() + 1, cells.end(), std::mem_fn(&std::string::empty))) {
        full_widths.emplace(separator, cells.size());
      }
      if (score > best) {
        best = score;
        columns_ = cells;
        separator_ = separator;
        row_line_ = line_ = held_.size();
      }
    }
  }
  if (columns_.empty()) {
    throw InputError("has no row that names the columns").at(file.name());
  }
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(line_));
  std::set<std::string_view> names;
  for (const std::string& name : columns_) {
    if (!name.empty() && !names.insert(name).second) {
      throw InputError(fmt::format("two columns are named '{}'", name)).at(place());
    }
  }
}

std::optional<std::vector<std::string>> CsvTable::next_row() {
  CsvRows rows(separator_);
  while (const std::optional<std::string> line = next_line()) {
    row_line_ = rows.within_row() ? row_line_ : line_;
    try {
      if (rows.feed(*line) && !std::ranges::all_of(rows.cells(), &std::string::empty) &&
          (columns_.size() == 1 || rows.cells() != columns_)) {
        std::vector<std::string> cells = rows.cells();
        check_row_width(cells, columns_.size(), separator_);
        cells.resize(columns_.size());
        return cells;
      }
    } catch (const InputError& error) {
      throw error.at(place());
    }
  }
  if (rows.within_row()) {
    throw InputError("a quote is never closed").at(place());
  }
  return std::nullopt;
}

std::optional<std::string> CsvTable::next_line() {
  ++line_;
  if (held_.empty()) {
    const std::optional<std::string_view> line = file_.next_line();
    return line ? std::optional<std::string>(*line) : std::nullopt;
  }
  std::string line = std::move(held_.front());
  held_.pop_front();
  return line;
}

}  // namespace gridmarket::formats
