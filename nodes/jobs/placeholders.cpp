#include "nodes/jobs/placeholders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <span>

#include "market/input_error.hpp"

namespace gridmarket::nodes {
namespace {

/// Many placeholders, each filled with a long line, could otherwise take gigabytes.
constexpr std::size_t kLargestFilledCommand = 4 * kLargestCommandSpec;

void check_filled_size(std::size_t size) {
  if (size > kLargestFilledCommand) {
    throw InputError("the command is too long once its item is filled in");
  }
}

/// Braces around anything else, as in JSON or in most awk programs, are plain text.
bool looks_like_column(std::string_view name) {
  const auto is_letter = [](unsigned char each) {
    return std::isalpha(each) != 0 || each == '_' || each >= 0x80;
  };
  const auto is_inner = [&](unsigned char each) {
    return is_letter(each) || std::isdigit(each) != 0 || each == ' ' || each == '-' || each == '.';
  };
  // A shell's range, such as {a..z}, is no name.
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, is_inner) &&
         name.find("..") == std::string_view::npos;
}

}  // namespace

Placeholders::Placeholders(const CommandSpec& command)
    : mark_(!command.is_array()           ? ""
            : command.placeholder.empty() ? kItemMark
                                          : command.placeholder),
      over_lines_(command.array == ArrayKind::kLines && command.columns.empty()),
      width_(command.columns.size()) {
  for (std::size_t place = 0; place < width_; ++place) {
    columns_.emplace(command.columns[place], place);
  }
  columns_.erase("");
}

ItemText Placeholders::item(std::uint64_t number, const std::string& line) const {
  ItemText item{over_lines_ ? line : std::to_string(number)};
  if (width_ > 0) {
    boost::split(item.cells, line, [](char each) { return each == kCellSeparator; });
    item.cells.resize(width_);
  }
  return item;
}

bool Placeholders::appear_in(std::string_view word) const {
  return filled(word, item(0, "")) != word || filled(word, item(1, "1")) != word;
}

std::string Placeholders::filled(std::string_view word, const ItemText& item) const {
  std::string result;
  for (bool after_dollar = false; !word.empty(); check_filled_size(result.size())) {
    if (!mark_.empty() && word.starts_with(mark_)) {
      result += item.whole;
      word.remove_prefix(mark_.size());
      after_dollar = false;
    } else if (const auto text = after_dollar ? std::nullopt : take_braces(word, item)) {
      result += *text;
    } else {
      after_dollar = word.front() == '$';
      result += word.front();
      word.remove_prefix(1);
    }
  }
  return result;
}

void Placeholders::fill(CommandSpec& command, const ItemText& item) const {
  std::size_t size = 0;
  const auto fill_from = [&](std::string& word, std::size_t start) {
    word = word.substr(0, start) + filled(std::string_view(word).substr(start), item);
    check_filled_size(size += word.size());
  };
  for (const std::span<std::string> words :
       {std::span(command.command), std::span(command.outputs), std::span(command.folders),
        std::span(&command.checkpoint, 1)}) {
    for (std::string& word : words) {
      fill_from(word, 0);
    }
  }
  if (!command.placeholder.empty() || width_ > 0) {
    for (std::string& variable : command.environment) {
      fill_from(variable, variable.find('=') + 1);
    }
  }
}

std::optional<std::string_view> Placeholders::take_braces(std::string_view& rest,
                                                          const ItemText& item) const {
  if (columns_.empty() || rest.front() != '{') {
    return std::nullopt;
  }
  const std::size_t braces = rest.starts_with("{{") ? 2 : 1;
  const std::size_t end =
      rest.substr(0, kLongestColumnName + 2 * braces).find(braces == 2 ? "}}" : "}");
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view name = rest.substr(braces, end - braces);
  const auto column = columns_.find(name);
  if (column == columns_.end() && !looks_like_column(name)) {
    return std::nullopt;
  }
  const std::string_view in_braces = rest.substr(braces - 1, name.size() + 2);
  rest.remove_prefix(end + braces);
  if (braces == 2) {
    return in_braces;
  }
  if (column != columns_.end()) {
    return item.cells[column->second];
  }
  std::vector<std::string_view> known(columns_.size());
  std::ranges::transform(columns_, known.begin(),
                         [](const auto& each) { return std::string_view(each.first); });
  throw InputError(fmt::format("{0} (for the text {1} itself, write {{{1}}})",
                               unknown("column", name, known).what(), in_braces));
}

}  // namespace gridmarket::nodes
