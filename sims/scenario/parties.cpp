#include "sims/scenario/parties.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/settings/instrument.hpp"
#include "formats/settings/rules.hpp"
#include "sims/scenario/limits.hpp"
#include "sims/workload/distributions.hpp"

namespace gridmarket::sims {
namespace {

/// The parties that one table makes.
struct PartyGroup {
  int count = 1;
  std::optional<int> first_number;

  /// `place` counts from 0.
  std::string name_of(const std::string& name, int place) const {
    return count == 1 && !first_number
               ? name
               : fmt::format("{}-{}", name, first_number.value_or(1) + place);
  }
};

void check_room(const formats::Table& table, std::size_t present, int count, int most) {
  if (present + count > static_cast<std::size_t>(most)) {
    throw table.error("count", fmt::format("brings the total past the limit of {}", most));
  }
}

}  // namespace

void Parties::read_site(formats::Table& table) {
  std::string name;
  Site site;
  table.require("name", name);
  table.find("bandwidth", site.bandwidth, {.least = 1});
  table.read("latency", site.latency);
  table.finish();
  if (!sites_.emplace(name, site).second) {
    throw table.error("name", fmt::format("another site is named '{:.80}'", name));
  }
}

void Parties::read_resources(formats::Table& table) {
  std::string name = fmt::format("R{}", scenario_.resources.size());
  PartyGroup group;
  Distribution<int> cores{1, 1};
  Distribution<double> speed{1, 1};
  Distribution<Price> price{Price::from_credits(1), Price::from_credits(1)};
  Distribution<Price> cost;
  std::optional<Price> max_price;
  Listing listing;
  ResourceSpec spec;
  table.read("name", name);
  table.read("count", group.count, {1, kMostResources});
  table.find("first_number", group.first_number, {1, kMostResources});
  table.read("cores", cores, {1, kMostCores});
  table.read("speed", speed, {kSlowestSpeed, kFastestSpeed});
  table.read("price", price);
  table.find("cost", cost);
  table.find("max_price", max_price);
  table.read("site", listing.site);
  table.find("attributes", listing.attributes);
  table.read("time_limit", listing.time_limit, formats::kPositive);
  table.read("leaves", spec.leaves);
  spec.rules = own_rules(table);
  table.finish();
  check_room(table, scenario_.resources.size(), group.count, kMostResources);
  if (max_price && price.curve) {
    price.high = std::clamp(*max_price, price.low, price.high);
  }
  if (max_price && *max_price < price.high) {
    throw table.error("max_price", "must not be below the price");
  }
  // A formula says for itself how high it goes.
  if (!max_price && std::ranges::count(catalogue_.pricing.names(), spec.rules->pricing) == 0) {
    max_price = Price::from_credits(formats::kHighestPrice);
  }
  const std::unique_ptr<Pricing> pricing = catalogue_.make_pricing(*spec.rules);
  depends_on_seed_ |=
      pricing->is_random() || cores.varies() || speed.varies() || price.varies() || cost.varies();

  table.check("site", [&] { place_at_site(listing); });
  for (int member = 0; member < group.count; ++member) {
    const auto draw_own = [&](Drawn drawn, const auto& distribution) {
      const auto place = static_cast<std::uint32_t>(scenario_.resources.size());
      Random random = stream_of(scenario_.seed, drawn, place);
      return draw(random, distribution);
    };
    listing.name = group.name_of(name, member);
    listing.cores = draw_own(Drawn::kResourceCores, cores);
    listing.speed = draw_own(Drawn::kResourceSpeed, speed);
    listing.base_price = draw_own(Drawn::kResourcePrice, price);
    spec.cost = cost.varies() ? draw_own(Drawn::kResourceCost, cost) : cost.low;
    listing.max_price = max_price.value_or(
        Price::from_credits(pricing->usual_cap() * listing.base_price.credits()));
    table.check("name", [&] { add_resource(listing, spec); });
  }
}

void Parties::read_instrument(formats::Table& table) {
  std::string name = scenario_.resources.front().listing->name;
  table.read("resource", name);
  const auto host = std::ranges::find(scenario_.resources, name,
                                      [](const ResourceSpec& spec) { return spec.listing->name; });
  if (host == scenario_.resources.end()) {
    throw table.error("resource", fmt::format("no resource is named '{:.80}'", name));
  }
  Listing listing = *host->listing;
  Instrument instrument = formats::read_instrument(table, listing.instruments);
  table.check("attributes", [&] { listing.add_instrument(std::move(instrument)); });
  host->listing = std::make_shared<const Listing>(std::move(listing));
}

void Parties::read_users(formats::Table& table, UserSpec user) {
  std::string name;
  PartyGroup group;
  table.require("name", name);
  table.find("count", group.count, {1, kMostUsers});
  table.find("first_number", group.first_number, {1, kMostUsers});
  table.find("funds", user.funds);
  table.find("ceiling", user.ceiling);
  std::optional<std::string> owns;
  table.find("owns", owns);
  user.rules = own_rules(table);
  table.finish();
  check_room(table, scenario_.users.size(), group.count, kMostUsers);
  for (int member = 0; member < group.count; ++member) {
    user.name = group.name_of(name, member);
    if (owns) {
      table.check("owns", [&] { user.owns = hand_over(group.name_of(*owns, member)); });
    }
    table.check("name", [&] { add_user(user); });
  }
}

void Parties::add_user(UserSpec user) {
  claim(user.name);
  depends_on_seed_ |= user.rules->bidding != Rules{}.bidding;
  scenario_.users.push_back(std::move(user));
}

void Parties::note_unused_sites() {
  for (const auto& [name, site] : sites_) {
    if (!site.used) {
      scenario_.notices.push_back(fmt::format("no resource is at the site '{}'", name));
    }
  }
}

void Parties::claim(const std::string& name) {
  check_name(name);
  if (!names_.insert(name).second) {
    throw InputError(fmt::format("another resource or user is named '{}'", name));
  }
}

std::shared_ptr<const Rules> Parties::own_rules(formats::Table& table) const {
  table.hide_defaults();
  return std::make_shared<const Rules>(formats::read_rules(table, *scenario_.rules, catalogue_));
}

Party Parties::hand_over(const std::string& resource) {
  if (!unowned_) {
    unowned_.emplace();
    for (const ResourceSpec& spec : scenario_.resources) {
      unowned_->emplace(spec.listing->name, spec.listing.get());
    }
  }
  const auto found = unowned_->extract(resource);
  if (found.empty()) {
    throw InputError(fmt::format("no resource without an owner is named '{:.80}'", resource));
  }
  // Sellers promise deadlines without allowing for a buyer that is at a distant site.
  if (found.mapped()->latency > scenario_.latency) {
    throw InputError("a resource with an owner cannot be at a site with a latency of its own");
  }
  return found.mapped()->party;
}

void Parties::place_at_site(Listing& listing) {
  listing.latency = scenario_.latency;
  if (const auto site = sites_.find(listing.site); site != sites_.end()) {
    site->second.used = true;
    listing.latency += site->second.latency;
    listing.bandwidth = site->second.bandwidth.bytes_a_second;
  }
  if (!listing.site.empty()) {
    listing.attributes.set("site", listing.site);
  }
}

void Parties::add_resource(Listing listing, ResourceSpec spec) {
  claim(listing.name);
  listing.party = Scenario::resource_party(scenario_.resources.size());
  listing.memory = {std::llround(listing.attributes.number("memory").value_or(0))};
  listing.attributes.set("name", listing.name);
  if (listing.attributes.value("processors") == nullptr) {
    listing.attributes.set("processors", std::to_string(listing.cores));
  }
  if (listing.attributes.value("speed") == nullptr) {
    listing.attributes.set("speed", listing.speed);
  }
  if (listing.attributes.value("price") == nullptr) {
    listing.attributes.set("price", listing.base_price.credits());
  }
  spec.listing = std::make_shared<const Listing>(std::move(listing));
  scenario_.resources.push_back(std::move(spec));
}

}  // namespace gridmarket::sims
