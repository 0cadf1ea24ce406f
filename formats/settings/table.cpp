#include "formats/settings/table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gridmarket::formats {

Table::Table(Setting& table, std::string path) : table_(&table), path_(std::move(path)) {
  if (table.kind != Setting::Kind::kTable) {
    throw error("", "must be a table of keys");
  }
}

Table Table::table(std::string_view key) {
  ask_for(key);
  Table inner(table_->open(key), path_to(key));
  inner.shows_defaults_ = shows_defaults_;
  return inner;
}

std::vector<Table> Table::tables(std::string_view key) {
  std::vector<Table> all;
  Setting* setting = ask_for(key);
  if (setting != nullptr && setting->kind == Setting::Kind::kList) {
    for (Setting& item : setting->items) {
      all.emplace_back(item, path_to(key));
    }
  } else if (setting != nullptr) {
    all.emplace_back(*setting, path_to(key));
  }
  return all;
}

void Table::finish() const {
  for (const Setting& item : table_->items) {
    const auto is_this = [&](std::string_view key) { return same_key(key, item.key); };
    if (std::ranges::none_of(known_, is_this)) {
      throw unknown(path_.empty() ? "key" : path_ + " key", item.key, known_).at(item.place);
    }
    if (const Setting* first = table_->find(item.key); first != &item) {
      throw InputError(fmt::format("{}: already set at {}", path_to(item.key), first->place))
          .at(item.place);
    }
  }
  if (!missing_.empty()) {
    throw error(missing_, "is missing");
  }
}

InputError Table::error(std::string_view key, std::string_view cause) const {
  const Setting* setting = key.empty() ? nullptr : table_->find(key);
  const std::string path = path_to(key);
  const InputError bare{std::string(cause)};
  return (path.empty() ? bare : bare.at(path)).at((setting != nullptr ? setting : table_)->place);
}

Setting* Table::ask_for(std::string_view key) {
  known_.push_back(key);
  return table_->find(key);
}

void Table::add_default(std::string_view key, std::optional<Setting> value) {
  if (value) {
    value->place = table_->place;
    table_->put(key, std::move(*value));
  }
}

std::string Table::path_to(std::string_view key) const {
  return fmt::format("{}{}{}", path_, path_.empty() || key.empty() ? "" : ".", key);
}

}  // namespace gridmarket::formats
