#include "sims/faults/read_plan.hpp"

#include <array>
#include <map>

#include "market/input_error.hpp"

namespace gridmarket::sims {
namespace {

constexpr formats::Range kChance{0, 1};
/// Brokers allow a seller's clock this much, and so do real clocks with room to spare.
constexpr double kMostDrift = 0.004;

constexpr auto kMishapKeys = std::to_array<std::pair<std::string_view, Mishap>>({
    {"crash", Mishap::kCrash},
    {"freeze", Mishap::kFreeze},
    {"sleep", Mishap::kSleep},
    {"partition", Mishap::kPartition},
    {"slow", Mishap::kSlow},
    {"fail", Mishap::kFail},
    {"leave", Mishap::kLeave},
});

template <class Value>
const Value& choose(const std::map<std::string, Value>& choices, std::string_view kind,
                    const std::string& name) {
  const auto found = choices.find(name);
  if (found != choices.end()) {
    return found->second;
  }
  std::vector<std::string_view> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) {
    names.emplace_back(choice.first);
  }
  throw unknown(kind, name, names);
}

RoleKind role_named(const std::string& name) {
  return choose<RoleKind>({{"broker", RoleKind::kBroker},
                           {"resource", RoleKind::kResource},
                           {"meta-broker", RoleKind::kMetaBroker},
                           {"information-server", RoleKind::kInformationServer}},
                          "role", name);
}

/// The parties that each name stands for.
class Crowds {
 public:
  explicit Crowds(const Scenario& scenario) : market_(scenario.server_party(0)) {
    for (const ResourceSpec& resource : scenario.resources) {
      enter(resource.listing->name, "resources", resource.listing->party);
      if (!resource.listing->site.empty()) {
        named_[resource.listing->site].push_back(resource.listing->party);
      }
    }
    named_.try_emplace("users");
    named_.try_emplace("market");
    for (std::size_t place = 0; place < scenario.users.size(); ++place) {
      enter(scenario.users[place].name, "users", scenario.user_party(place));
    }
  }

  Crowd of(const std::vector<std::string>& names) const {
    Crowd crowd;
    for (const std::string& name : names) {
      std::ranges::copy(choose(named_, "party", name), std::back_inserter(crowd.parties));
      if (name == "market") {
        crowd.market = market_;
      }
    }
    std::ranges::sort(crowd.parties);
    return crowd;
  }

  bool has_user(const Crowd& crowd) const {
    return std::ranges::any_of(named_.at("users"),
                               [&](Party user) { return crowd.contains(user); });
  }

 private:
  void enter(const std::string& name, const std::string& kind, Party party) {
    named_[name].push_back(party);
    named_[kind].push_back(party);
    const std::size_t stem = name.find_last_not_of("0123456789");
    if (stem != std::string::npos && name[stem] == '-') {
      named_[name.substr(0, stem)].push_back(party);
    }
  }

  Party market_;
  std::map<std::string, std::vector<Party>> named_;
};

void read_particulars(formats::Table& table, const Crowds& crowds, Episode& episode) {
  if (episode.mishap == Mishap::kCrash || episode.mishap == Mishap::kFreeze) {
    if (std::string role; table.find("role", role)) {
      table.check("role", [&] { episode.role = role_named(role); });
    }
  }
  if (episode.mishap == Mishap::kCrash) {
    table.read("torn", episode.torn);
  } else if (episode.mishap == Mishap::kSlow) {
    table.require("speed", episode.speed, {1e-3, 1});
  } else if (episode.mishap == Mishap::kPartition) {
    table.read("one_way", episode.one_way);
    if (std::vector<std::string> from; table.find("from", from)) {
      table.check("from", [&] { episode.from = crowds.of(from); });
    }
  }
}

Episode read_episode(formats::Table& table, Mishap mishap, const Crowds& crowds) {
  Episode episode{.mishap = mishap};
  std::vector<std::string> who{"resources"};
  table.read("who", who);
  table.find("at", episode.at);
  table.find("every", episode.every, {.least = 1e-3});
  const bool ends = table.find("for", episode.length);
  read_particulars(table, crowds, episode);
  table.finish();
  table.check("who", [&] { episode.who = crowds.of(who); });

  const bool stops_a_buyer = mishap == Mishap::kCrash && crowds.has_user(episode.who);
  if (!ends && (stops_a_buyer || mishap == Mishap::kFreeze || mishap == Mishap::kSleep)) {
    throw table.error("for", "is missing, and tasks would wait without end");
  }
  return episode;
}

void check_leases(const formats::Table& table, const Scenario& scenario) {
  const auto without = [](const auto& party) { return party.rules->lease == Duration{}; };
  if (std::ranges::any_of(scenario.resources, without) ||
      std::ranges::any_of(scenario.users, without)) {
    throw table.error("", "faults need a lease above 0, or nobody would notice what is lost");
  }
}

}  // namespace

FaultPlan read_plan(formats::Table& table, const Scenario& scenario) {
  FaultPlan plan;
  table.find("until", plan.until);
  table.read("loss", plan.loss, kChance);
  table.read("repeat", plan.repeat, kChance);
  table.read("late", plan.late, kChance);
  table.read("delay", plan.delay);
  table.read("drift", plan.drift, {0, kMostDrift});
  table.read("offset", plan.offset);
  const Crowds crowds(scenario);
  for (const auto& [key, mishap] : kMishapKeys) {
    for (formats::Table& episode : table.tables(key)) {
      plan.episodes.push_back(read_episode(episode, mishap, crowds));
    }
  }
  table.finish();
  check_leases(table, scenario);
  return plan;
}

}  // namespace gridmarket::sims
