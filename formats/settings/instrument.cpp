#include "formats/settings/instrument.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gridmarket::formats {
namespace {

constexpr std::size_t kLongestInstrumentName = 63;

}  // namespace

Instrument read_instrument(Table& table, const std::vector<Instrument>& beside) {
  Instrument instrument;
  table.require("name", instrument.name);
  table.read("units", instrument.units, {1, kMostUnits});
  table.read("price", instrument.price);
  table.find("attributes", instrument.attributes);
  table.finish();
  const std::string& name = instrument.name;
  if (name.empty() || name.size() > kLongestInstrumentName) {
    throw table.error("name", fmt::format("must have 1 to {} bytes", kLongestInstrumentName));
  }
  if (std::ranges::count(beside, name, &Instrument::name) > 0) {
    throw table.error("name", fmt::format("another instrument is named '{}'", name));
  }
  if (beside.size() == kMostInstruments) {
    throw table.error("name",
                      fmt::format("a resource has at most {} instruments", kMostInstruments));
  }
  table.check("name", [&] { instrument.attributes.set("name", name); });
  return instrument;
}

}  // namespace gridmarket::formats
