// The keys that set a participant's Rules, in a scenario or on a node.
#pragma once

#include "formats/settings/table.hpp"
#include "market/catalogue.hpp"

namespace gridmarket::formats {

inline constexpr int kMostQuotes = 100'000;

/// `inherited`, changed by the table's `preset`, then its slots, then their parameters. The caller
/// finishes the table, which may hold other keys too. Throws InputError.
Rules read_rules(Table& table, Rules inherited, const Catalogue& catalogue);

/// The keys of the slots that a preset fills.
std::vector<std::string_view> preset_slots();

}  // namespace gridmarket::formats
