// Fills an array's item into the words of a command.
#pragma once

#include <functional>
#include <map>

#include "nodes/jobs/command_spec.hpp"

namespace gridmarket::nodes {

/// Stands between the cells in the line of a table's row.
inline constexpr char kCellSeparator = '\x1f';
inline constexpr std::size_t kLongestColumnName = 256;

struct ItemText {
  /// The item's line, or else its number.
  std::string whole;
  /// One for each column.
  std::vector<std::string> cells;
};

/// A word is read once, from left to right, so an item's text is never taken for a placeholder.
/// With columns, {NAME} is a cell, {{NAME}} is the text {NAME}, and ${NAME} is left for a shell.
class Placeholders {
 public:
  /// For a job that is no array, it finds no placeholder anywhere.
  explicit Placeholders(const CommandSpec& command);

  ItemText item(std::uint64_t number, const std::string& line) const;

  // Each throws InputError for a name that is no column's, or for a result that is too long.

  bool appear_in(std::string_view word) const;
  std::string filled(std::string_view word, const ItemText& item) const;
  /// Fills in the arguments, the paths and the variables' values.
  void fill(CommandSpec& command, const ItemText& item) const;

 private:
  /// Takes what `rest` begins with, if that is a placeholder or an escaped one, and gives its text.
  std::optional<std::string_view> take_braces(std::string_view& rest, const ItemText& item) const;

  std::string mark_;
  bool over_lines_;
  std::size_t width_;
  std::map<std::string, std::size_t, std::less<>> columns_;
};

}  // namespace gridmarket::nodes
