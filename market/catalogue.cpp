#include "market/catalogue.hpp"

#include <algorithm>

#include "market/auctions/continuous_auction.hpp"
#include "market/auctions/double_auction.hpp"
#include "market/auctions/dutch_auction.hpp"
#include "market/auctions/english_auction.hpp"
#include "market/auctions/rolling_auction.hpp"
#include "market/auctions/sealed_auctions.hpp"
#include "market/auctions/spot_auction.hpp"
#include "market/scheduling/proportional_share.hpp"

namespace gridmarket {
namespace {

template <class Kind>
std::unique_ptr<Auction> make_auction(const Rules& rules) {
  if constexpr (std::constructible_from<Kind, Price>) {
    return std::make_unique<Kind>(rules.auction_step);
  } else {
    return std::make_unique<Kind>();
  }
}

}  // namespace

Catalogue market_catalogue() {
  Catalogue catalogue;
  catalogue.pricing.add("fixed", make_fixed_pricing);
  catalogue.pricing.add("load", make_load_pricing);
  catalogue.pricing.add("clearing", make_clearing_pricing);
  catalogue.pricing.add("zip", make_zip_pricing);
  catalogue.admission.add("always", make_always_admission);
  catalogue.admission.add("guarantee", make_guarantee_admission);
  catalogue.admission.add("kapac", make_kapac_admission);
  catalogue.scheduler.add("time-shared", make_time_shared_schedule);
  catalogue.scheduler.add("round-robin", make_round_robin_schedule);
  catalogue.scheduler.add("proportional-share", make_proportional_share_schedule);
  catalogue.scheduler.add("fcfs", make_fcfs_schedule);
  catalogue.scheduler.add("edf", make_edf_schedule);
  catalogue.scheduler.add("backfill", make_backfill_schedule);
  catalogue.selection.add("cost", make_cost_selection);
  catalogue.selection.add("time", make_time_selection);
  catalogue.selection.add("rate", make_rate_selection);
  catalogue.selection.add("weighted", make_weighted_selection);
  catalogue.selection.add("ant-colony", make_colony_selection);
  catalogue.selection.add("random", make_random_selection);
  catalogue.auction.add("none", [](const Rules&) { return nullptr; });
  catalogue.auction.add("rolling", make_auction<RollingAuction>);
  catalogue.auction.add("first-price", make_auction<FirstPriceAuction>);
  catalogue.auction.add("second-price", make_auction<SecondPriceAuction>);
  catalogue.auction.add("english", make_auction<EnglishAuction>);
  catalogue.auction.add("dutch", make_auction<DutchAuction>);
  catalogue.auction.add("double", make_auction<DoubleAuction>);
  catalogue.auction.add("continuous", make_auction<ContinuousAuction>);
  catalogue.auction.add("spot", make_auction<SpotAuction>);
  catalogue.bidding.add("limit", [](const Rules&) { return nullptr; });
  catalogue.bidding.add("zic", make_zic_bidding);
  catalogue.bidding.add("zip", make_zip_bidding);
  return catalogue;
}

std::vector<std::string_view> Catalogue::values(std::string_view slot) const {
  const std::vector<std::pair<std::string_view, std::vector<std::string_view>>> slots{
      {"pricing", pricing.names()},
      {"admission", admission.names()},
      {"scheduler", scheduler.names()},
      {"selection", selection.names()},
      {"binding", binding.names()},
      {"discovery", discovery.names()},
      {"auction", auction.names()},
      {"bidding", bidding.names()},
      {"matching", {"exact", "assignment", "correlation", "regression"}},
      {"aggregation", {"simple", "categorized"}},
  };
  for (const auto& [name, names] : slots) {
    if (name == slot) {
      return names;
    }
  }
  throw unknown("slot", slot, {});
}

std::unique_ptr<Pricing> Catalogue::make_pricing(const Rules& rules) const {
  const bool is_name =
      !is_price_variable(rules.pricing) &&
      rules.pricing.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
  if (is_name || std::ranges::count(pricing.names(), rules.pricing) > 0) {
    return pricing.make(rules.pricing, rules);
  }
  return make_formula_pricing(rules);
}

void Catalogue::check(std::string_view slot, const std::string& value) const {
  if (slot == "pricing") {
    make_pricing(Rules{.pricing = value});
  } else if (const auto names = values(slot); std::ranges::count(names, value) == 0) {
    throw unknown(slot, value, names);
  }
}

void check_combination(const Rules& rules) {
  if (rules.binding == "on-arrival" && rules.auction != "none") {
    throw InputError("auction '" + rules.auction +
                     "' needs binding 'batch' or 'late': on arrival, no requests ever compete");
  }
}

}  // namespace gridmarket
