// Reads a scenario's sites, resources and users, and keeps their names apart.
#pragma once

#include <map>
#include <string>
#include <unordered_set>

#include "formats/settings/table.hpp"
#include "market/catalogue.hpp"
#include "sims/scenario/scenario.hpp"

namespace gridmarket::sims {

/// Adds to a scenario that has its seed, latency and rules. Every function throws InputError.
class Parties {
 public:
  Parties(Scenario& scenario, const Catalogue& catalogue)
      : scenario_(scenario), catalogue_(catalogue) {}

  /// Sites come before the resources that name them.
  void read_site(formats::Table& table);
  void read_resources(formats::Table& table);
  /// After the resources, one of which keeps its calendar.
  void read_instrument(formats::Table& table);
  /// What the table leaves out comes from `user`.
  void read_users(formats::Table& table, UserSpec user);

  void add_user(UserSpec user);
  bool is_taken(const std::string& name) const { return names_.contains(name); }
  void note_unused_sites();

 private:
  struct Site {
    formats::Bandwidth bandwidth;
    Duration latency{};
    bool used = false;
  };

  void claim(const std::string& name);
  std::shared_ptr<const Rules> own_rules(formats::Table& table) const;
  Party hand_over(const std::string& resource);
  void place_at_site(Listing& listing);
  void add_resource(Listing listing, ResourceSpec spec);

  Scenario& scenario_;
  const Catalogue& catalogue_;
  std::map<std::string, Site> sites_;
  std::unordered_set<std::string> names_;
  /// The resources that no user owns, once one does.
  std::optional<std::map<std::string, const Listing*>> unowned_;
};

}  // namespace gridmarket::sims
