#include "sims/engine/cast.hpp"

#include <map>

#include "actors/information/information_server.hpp"
#include "actors/meta_broker/meta_broker.hpp"
#include "actors/roles.hpp"
#include "sims/engine/timetable.hpp"
#include "sims/faults/frail_host.hpp"

namespace gridmarket::sims {
namespace {

class Casting {
 public:
  Casting(World& world, const Catalogue& catalogue)
      : world_(world), scenario_(world.scenario), catalogue_(catalogue) {
    for (const UserSpec& user : scenario_.users) {
      if (user.owns != kNobody) {
        owned_[user.owns] = true;
      }
    }
  }

  std::vector<std::unique_ptr<Seat>> cast() {
    if (scenario_.gossips) {
      cast_gossip();
    } else {
      cast_server(scenario_.server_party(0));
      for (int place = 0; place < scenario_.meta_brokers; ++place) {
        cast_meta_broker(scenario_.server_party(place), scenario_.rules);
      }
    }
    for (const ResourceSpec& resource : scenario_.resources) {
      const bool kept = !scenario_.gossips && reports_to_site(*resource.rules);
      const auto listing = kept ? kept_at_site(*resource.listing) : resource.listing;
      cast_resource(auctioned(listing, resource.rules), resource.rules);
      if (resource.leaves != kNever) {
        order(resource.leaves, resource_of(resource.listing->party), Drain{});
      }
    }
    cast_users();
    return std::move(seats_);
  }

 private:
  Charter charter_of(Party party, std::shared_ptr<const Rules> rules) const {
    return {party, scenario_.gossips ? party : scenario_.server_party(0), std::move(rules),
            scenario_.credit_limit, owned_.contains(party)};
  }

  /// `make` is called again at each restart, so it captures nothing of the casting.
  void seat(Address address, Recipe make, std::shared_ptr<const Listing> machine = nullptr) {
    if (const auto& recast = world_.options.recast) {
      make = [&recast, address, plain = std::move(make)] { return recast(address, plain()); };
    }
    auto role = world_.injector ? make_frail_host(world_, address, std::move(make)) : make();
    seats_.push_back(std::make_unique<Seat>(world_, address, std::move(role), std::move(machine)));
  }

  void order(Time at, Address role, Message message) {
    world_.events.send(at - world_.events.now(), {role.party}, role, std::move(message));
  }

  void cast_server(Party party) {
    seat(information_server_of(party), [charter = Charter{party, party, scenario_.rules}] {
      return make_information_server(charter);
    });
  }

  /// As on a node, a party that only buys lists itself too, with no cores.
  void cast_gossip() {
    Listings members;
    for (const ResourceSpec& resource : scenario_.resources) {
      members.push_back(resource.listing);
    }
    for (std::size_t place = 0; place < scenario_.users.size(); ++place) {
      if (const UserSpec& user = scenario_.users[place]; user.owns == kNobody) {
        members.push_back(std::make_shared<const Listing>(
            Listing{.party = scenario_.user_party(place), .name = user.name}));
      }
    }
    const Introductions founders{.founders = std::make_shared<Directory>(members, Listings{})};
    for (const auto& member : members) {
      seat(information_server_of(member->party),
           [charter = charter_of(member->party, scenario_.rules), founders] {
             return make_gossip_server(charter, founders);
           });
      if (member->cores == 0) {
        cast_resource(member, scenario_.rules);
      }
    }
  }

  std::shared_ptr<const Listing> kept_at_site(Listing listing) {
    const auto [keeper, first] =
        keepers_.emplace(listing.site, scenario_.server_party(keepers_.size() + 1));
    listing.keeper = keeper->second;
    if (first) {
      cast_server(listing.keeper);
    }
    return std::make_shared<const Listing>(std::move(listing));
  }

  void cast_meta_broker(Party party, std::shared_ptr<const Rules> rules) {
    seat(meta_broker_of(party),
         [charter = charter_of(party, std::move(rules)), &catalogue = catalogue_] {
           return make_meta_broker(charter, catalogue);
         });
  }

  /// Sites are dealt to the meta-brokers in turn, and the next stands in for one that dies.
  std::shared_ptr<const Listing> auctioned(std::shared_ptr<const Listing> listing,
                                           std::shared_ptr<const Rules> rules) {
    if (scenario_.gossips) {
      cast_meta_broker(listing->party, std::move(rules));
      return listing;
    }
    auto named = std::make_shared<Listing>(*listing);
    const std::size_t site = sites_.emplace(listing->site, sites_.size()).first->second;
    for (int turn = 0; turn < std::min(scenario_.meta_brokers, 2); ++turn) {
      named->auctioneers.push_back(scenario_.server_party((site + turn) % scenario_.meta_brokers));
    }
    return named;
  }

  void cast_resource(const std::shared_ptr<const Listing>& listing,
                     std::shared_ptr<const Rules> rules) {
    seat(
        resource_of(listing->party),
        [charter = charter_of(listing->party, std::move(rules)), listing,
         lookahead = scenario_.lookahead,
         &catalogue = catalogue_] { return make_resource(charter, listing, lookahead, catalogue); },
        listing);
  }

  void cast_users() {
    const auto agenda = std::make_shared<const Timetable>(scenario_);
    for (std::size_t place = 0; place < scenario_.users.size(); ++place) {
      const UserSpec& user = scenario_.users[place];
      const Charter charter = charter_of(scenario_.user_party(place), user.rules);
      seat(broker_of(charter.party), [charter, &user, &catalogue = catalogue_] {
        return make_broker(charter, {user.funds, user.ceiling}, catalogue);
      });
      // One that only books would quit at once, and leave its broker without a directory.
      if (agenda->first(place).time == kNever &&
          std::ranges::count(scenario_.reservations, place, &ReservationSpec::user) > 0) {
        continue;
      }
      // A user is a person, whom no fault strikes.
      seats_.push_back(std::make_unique<Seat>(world_, user_of(charter.party),
                                              make_user(charter, agenda, agenda->first(place))));
    }
    for (const ReservationSpec& spec : scenario_.reservations) {
      const Address broker = broker_of(scenario_.user_party(spec.user));
      order(spec.submit, broker, Reserve{std::make_shared<const ReservationRequest>(spec.request)});
      for (const auto& [time, change] : spec.changes) {
        order(time, broker, change);
      }
      if (spec.release != kNever) {
        order(spec.release, broker, ReleaseReservation{spec.request.id});
      }
    }
    for (const auto& [place, time] : scenario_.cancellations) {
      order(time, broker_of(scenario_.user_party(scenario_.tasks[place].user)),
            CancelJob{JobId{static_cast<std::uint32_t>(place + 1)}});
    }
  }

  World& world_;
  const Scenario& scenario_;
  const Catalogue& catalogue_;
  IdMap<Party, bool> owned_;
  std::map<std::string, Party> keepers_;
  std::map<std::string, std::size_t> sites_;
  std::vector<std::unique_ptr<Seat>> seats_;
};

}  // namespace

std::vector<std::unique_ptr<Seat>> cast_roles(World& world, const Catalogue& catalogue) {
  return Casting(world, catalogue).cast();
}

}  // namespace gridmarket::sims
