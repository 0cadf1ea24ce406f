// Watches other resources: the nearest for an admission that goes by them, and some rivals for a
// price that does.
#pragma once

#include <cmath>
#include <map>

#include "actors/resource/capacity.hpp"
#include "actors/roles.hpp"

namespace gridmarket {

/// Does nothing under other policies.
class Neighbours {
 public:
  Neighbours(const RoleConfig& config, const Capacity& capacity);

  /// Call at the start and with each message. Subscribes and watches again when that is due,
  /// since either may have lapsed or been lost.
  void keep_watch(Context& context) {
    if (context.now() >= renewal_) {
      renew(context);
    }
  }

  void on(const Publish& publish, Address server, Context& context);
  void on(const Report& report, Address resource, Context& context);

 private:
  /// As it last reported. At first it has its base price.
  struct Rival {
    Price price;
    double load = HUGE_VAL;
  };

  void renew(Context& context);
  std::vector<Party> watched() const;
  void choose_rivals();
  void tell_rival_prices() const;

  const Capacity& capacity_;
  Neighbourhood* neighbourhood_;
  std::size_t rivals_wanted_;
  std::map<Party, Rival> rivals_;
  Address server_;
  Duration period_;
  Time renewal_;
  std::shared_ptr<const Directory> directory_;
};

}  // namespace gridmarket
