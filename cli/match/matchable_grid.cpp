#include "cli/match/matchable_grid.hpp"

#include <algorithm>

#include "formats/node_states.hpp"
#include "market/matching/language/words.hpp"
#include "nodes/control/client.hpp"
#include "nodes/control/grid_requests.hpp"
#include "nodes/settings.hpp"
#include "sims/scenario/load.hpp"

namespace gridmarket::cli {
namespace {

void add_instruments(MatchableGrid& grid, const Listing& listing) {
  for (const Instrument& instrument : listing.instruments) {
    grid.instruments.push_back(instrument.attributes);
  }
}

}  // namespace

MatchableGrid grid_in_file(const std::filesystem::path& file) {
  if (same_word(file.extension().string(), ".xml")) {
    return {formats::read_node_states(file)};
  }
  const sims::Scenario scenario = sims::ScenarioSource(file).outline();
  MatchableGrid grid{.weighted = scenario.rules->weighted};
  grid.resources.reserve(scenario.resources.size());
  for (const sims::ResourceSpec& resource : scenario.resources) {
    grid.resources.push_back(resource.listing->attributes);
    add_instruments(grid, *resource.listing);
  }
  return grid;
}

MatchableGrid live_grid(const std::filesystem::path& folder) {
  MatchableGrid grid;
  for (const nodes::MemberRow& row : nodes::ask(folder, nodes::MembersRequest{})) {
    const PeerChanged& peer = row.peer;
    if (peer.state >= PeerState::kGone) {
      continue;
    }
    if (peer.listing->cores > 0) {
      Attributes& attributes = grid.resources.emplace_back(peer.listing->attributes);
      attributes.set("name", row.name);
      attributes.set("cpu_load", std::clamp(peer.usage.cpu_load, 0.0, 1.0));
      attributes.set("memory_use", std::clamp(peer.usage.memory_use, 0.0, 1.0));
    }
    add_instruments(grid, *peer.listing);
  }
  grid.weighted = nodes::read_node_settings(folder).rules.weighted;
  return grid;
}

}  // namespace gridmarket::cli
