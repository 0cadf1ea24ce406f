#include "formats/settings/setting.hpp"

#include <algorithm>
#include <utility>

#include "market/matching/language/words.hpp"

namespace gridmarket::formats {

bool same_key(std::string_view a, std::string_view b) {
  const auto plain = [](char letter) {
    return letter == '-' || letter == ' ' ? '_' : folded(letter);
  };
  return std::ranges::equal(a, b, {}, plain, plain);
}

const Setting* Setting::find(std::string_view name) const {
  const auto named = [&](const Setting& item) { return same_key(item.key, name); };
  const auto item = std::ranges::find_if(items, named);
  return item == items.end() ? nullptr : &*item;
}

Setting* Setting::find(std::string_view name) {
  return const_cast<Setting*>(std::as_const(*this).find(name));
}

Setting& Setting::put(std::string_view name, Setting value) {
  value.key = name;
  return open(name) = std::move(value);
}

Setting& Setting::open(std::string_view name) {
  Setting* item = find(name);
  return item != nullptr ? *item
                         : items.emplace_back(Setting{.key = std::string(name), .place = place});
}

bool Setting::erase(std::string_view name) {
  return items.remove_if([&](const Setting& item) { return same_key(item.key, name); }) > 0;
}

}  // namespace gridmarket::formats
