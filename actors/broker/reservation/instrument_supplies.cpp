// Which instruments a broker asks about a reservation.
#include <fmt/core.h>

#include <algorithm>

#include "actors/broker/reservation/negotiation.hpp"

namespace gridmarket {
namespace {

struct ListedInstrument {
  Party seller = kNobody;
  const Instrument* instrument = nullptr;
};

std::vector<ListedInstrument> instruments_for(const Directory& directory, Party buyer,
                                              const Want& want) {
  std::vector<ListedInstrument> listed;
  for (const auto& listing : directory.present()) {
    const bool allowed =
        want.sellers.empty() || std::ranges::count(want.sellers, listing->party) > 0;
    for (const Instrument& instrument : listing->instruments) {
      if (allowed && listing->sells_to(buyer)) {
        listed.push_back({listing->party, &instrument});
      }
    }
  }
  return listed;
}

Reason why_no_instrument(const std::vector<ListedInstrument>& listed, const Want& want) {
  if (listed.empty()) {
    return because(Cause::kNoMatch, "NoMatchFound: no member that is up offers an instrument");
  }
  std::vector<const Attributes*> attributes(listed.size());
  std::ranges::transform(listed, attributes.begin(),
                         [](const auto& entry) { return &entry.instrument->attributes; });
  return because(Cause::kNoMatch, fmt::format("NoMatchFound: no instrument meets '{}'",
                                              want.requirement.blame(attributes)));
}

}  // namespace

Reason find_instruments(const Directory& directory, Party buyer, const Want& want,
                        std::size_t place, std::vector<Supply>& supplies) {
  const std::vector<ListedInstrument> listed = instruments_for(directory, buyer, want);
  std::vector<Supply> found;
  std::int64_t total = 0;
  for (const auto& [seller, instrument] : listed) {
    if (want.requirement.met_by(instrument->attributes)) {
      found.push_back({place, seller, instrument->name, std::min(instrument->units, want.units),
                       instrument->attached});
      total += instrument->units;
    }
  }
  if (found.empty()) {
    return why_no_instrument(listed, want);
  }
  if (total < want.units) {
    return because(Cause::kNoMatch,
                   fmt::format("{} units were asked for, and the instruments that match have {}",
                               want.units, total));
  }
  if (std::ranges::count(found, want.units, &Supply::units) > 0) {
    std::erase_if(found, [&](const Supply& supply) { return supply.units < want.units; });
  }
  supplies.insert(supplies.end(), found.begin(), found.end());
  return {};
}

void add_core_for_devices(ReservationRequest& request, const std::vector<Supply>& supplies) {
  if (request.wants.size() > 1 || !std::ranges::all_of(supplies, &Supply::attached)) {
    return;
  }
  Want& core = request.wants.emplace_back();
  for (const Supply& supply : supplies) {
    core.sellers.push_back(supply.seller);
  }
}

}  // namespace gridmarket
