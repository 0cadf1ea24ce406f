#include "cli/trade/parts/row_printer.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/trade/parts/moment.hpp"

namespace gridmarket::cli {
namespace {

/// A longer table is printed in pages, each with its heading, so that memory stays flat.
constexpr std::size_t kRowsPerPage = 10'000;

struct CellAsText {
  std::string operator()(std::monostate /*nothing*/) const { return ""; }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(double number) const { return fmt::format("{:.3f}", number); }
  std::string operator()(Money money) const { return to_string(money); }
  std::string operator()(Price price) const { return to_string(price); }
  std::string operator()(Time time) const { return format_moment(time); }
  std::string operator()(const RawJson& json) const { return json.text; }
};

std::string cell_as_json(const Cell& cell) {
  if (std::holds_alternative<std::monostate>(cell)) {
    return "null";
  }
  std::string text = std::visit(CellAsText{}, cell);
  if (std::holds_alternative<std::string>(cell) || std::holds_alternative<Time>(cell)) {
    return nlohmann::json(std::move(text))
        .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  return text;
}

}  // namespace

RowPrinter::RowPrinter(std::vector<std::string> columns, bool json)
    : columns_(std::move(columns)), json_(json), page_{columns_} {}

void RowPrinter::add(const std::vector<Cell>& row) {
  if (json_) {
    fmt::print("{}\n  {}", std::exchange(empty_, false) ? '[' : ',', json_object(columns_, row));
    return;
  }
  formats::TextRow& texts = page_.emplace_back();
  for (const Cell& cell : row) {
    texts.push_back(std::visit(CellAsText{}, cell));
  }
  texts.resize(columns_.size());
  if (page_.size() > kRowsPerPage) {
    print_page();
  }
}

void RowPrinter::finish() {
  if (json_) {
    fmt::print("{}]\n", empty_ ? '[' : '\n');
  } else if (page_.size() > 1) {
    print_page();
  }
}

void RowPrinter::print_page() {
  fmt::print("{}", formats::text_table(page_));
  page_.resize(1);
}

RawJson json_list(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted(texts.size());
  std::ranges::transform(texts, quoted.begin(), cell_as_json);
  return {fmt::format("[{}]", fmt::join(quoted, ", "))};
}

std::string json_object(const std::vector<std::string>& names, const std::vector<Cell>& values) {
  std::string object = "{";
  for (std::size_t place = 0; place < values.size(); ++place) {
    object.append(place == 0 ? "\"" : ", \"").append(names[place]).append("\": ");
    object += cell_as_json(values[place]);
  }
  return object + '}';
}

}  // namespace gridmarket::cli
