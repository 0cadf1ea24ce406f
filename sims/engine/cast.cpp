#include "sims/engine/cast.hpp"

#include <map>

#include "actors/information/information_server.hpp"
#include "actors/roles.hpp"

namespace gridmarket::sims {
namespace {

Submission submission_of(const TaskSpec& task, std::uint32_t place) {
  return {.job = JobId{place + 1},
          .time = task.submit,
          .demand = {task.cores, task.estimate, task.deadline, task.bid},
          .budget = task.budget,
          .brief = task.brief};
}

/// For each user, the places of its tasks.
std::vector<std::vector<std::uint32_t>> tasks_by_user(const Scenario& scenario) {
  std::vector<std::vector<std::uint32_t>> places(scenario.users.size());
  for (std::uint32_t place = 0; place < scenario.tasks.size(); ++place) {
    places[scenario.tasks[place].user].push_back(place);
  }
  return places;
}

Agenda agenda_of(const Scenario& scenario, std::vector<std::uint32_t> places) {
  return [&scenario, places = std::move(places),
          next = std::size_t{0}]() mutable -> std::optional<Submission> {
    if (next == places.size()) {
      return std::nullopt;
    }
    const std::uint32_t place = places[next++];
    return submission_of(scenario.tasks[place], place);
  };
}

}  // namespace

std::vector<std::unique_ptr<Seat>> cast_roles(World& world, const Catalogue& catalogue) {
  const Scenario& scenario = world.scenario;
  std::vector<std::unique_ptr<Seat>> seats;
  const auto seat = [&](Address address, std::unique_ptr<Role> role,
                        const Listing* listing = nullptr) {
    seats.push_back(std::make_unique<Seat>(world, address, std::move(role), listing));
  };

  const Party server = scenario.server_party(0);
  seat(information_server_of(server), make_information_server({server, server, scenario.rules}));

  std::map<std::string, Party> keepers;
  const auto kept_at_site = [&](Listing listing) {
    const auto [keeper, first] =
        keepers.emplace(listing.site, scenario.server_party(keepers.size() + 1));
    listing.keeper = keeper->second;
    if (first) {
      seat(information_server_of(listing.keeper),
           make_information_server({listing.keeper, listing.keeper, scenario.rules}));
    }
    return std::make_shared<const Listing>(std::move(listing));
  };

  for (const ResourceSpec& resource : scenario.resources) {
    const auto listing =
        reports_to_site(*resource.rules) ? kept_at_site(*resource.listing) : resource.listing;
    const Charter charter{resource.listing->party, server, resource.rules};
    const Address address = resource_of(charter.party);
    seat(address, make_resource(charter, listing, {}, catalogue), resource.listing.get());
    if (resource.leaves != kNever) {
      world.events.send(resource.leaves - world.events.now(), {charter.party}, address, Drain{});
    }
  }

  auto tasks = tasks_by_user(scenario);
  for (std::size_t place = 0; place < scenario.users.size(); ++place) {
    const UserSpec& user = scenario.users[place];
    const Charter charter{scenario.user_party(place), server, user.rules};
    seat(broker_of(charter.party), make_broker(charter, {user.funds, user.ceiling}, catalogue));
    seat(user_of(charter.party), make_user(charter, agenda_of(scenario, std::move(tasks[place]))));
  }
  return seats;
}

}  // namespace gridmarket::sims
