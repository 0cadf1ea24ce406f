// An [[instrument]] table, as scenarios and node.toml share it.
#pragma once

#include "formats/settings/table.hpp"
#include "market/sellers/listing.hpp"

namespace gridmarket::formats {

inline constexpr int kMostUnits = 1'000'000;
/// At one resource.
inline constexpr std::size_t kMostInstruments = 64;

/// Reads the common keys and finishes the table, so ask for any others first. Throws InputError.
Instrument read_instrument(Table& table, const std::vector<Instrument>& beside);

}  // namespace gridmarket::formats
