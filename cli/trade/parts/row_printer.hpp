// Rows printed as they come: a table for people, or one JSON array.
#pragma once

#include <variant>

#include "cli/trade/parts/node_folder.hpp"
#include "formats/text_table.hpp"
#include "market/values/money.hpp"

namespace gridmarket::cli {

/// JSON that is ready to print.
struct RawJson {
  std::string text;
};

/// Nothing is null in JSON, and blank in a table.
using Cell =
    std::variant<std::monostate, std::string, std::int64_t, double, Money, Price, Time, RawJson>;

class RowPrinter {
 public:
  RowPrinter(std::vector<std::string> columns, bool json);

  /// A row may stop short of the last columns.
  void add(const std::vector<Cell>& row);
  void finish();

 private:
  void print_page();

  std::vector<std::string> columns_;
  bool json_;
  bool empty_ = true;
  std::vector<formats::TextRow> page_;
};

RawJson json_list(const std::vector<std::string>& texts);
std::string json_object(const std::vector<std::string>& names, const std::vector<Cell>& values);

struct ListingOptions {
  std::vector<Option> options() {
    return {folder.option(), {"--json", "", "Print one JSON array", &json}};
  }

  FolderOption folder;
  bool json = false;
};

}  // namespace gridmarket::cli
