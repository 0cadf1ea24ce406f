// A resource's standing with its information server, kept right however messages are lost.
#pragma once

#include "actors/pulse.hpp"
#include "actors/resource/capacity.hpp"
#include "actors/roles.hpp"

namespace gridmarket {

class Registration {
 public:
  Registration(const Charter& charter, const Capacity& capacity)
      : server_(information_server_of(charter.informant)),
        capacity_(capacity),
        pulse_(Alarm::kKeepAlive, reminder_period(charter)) {}

  /// Tells the server what is for sale, or that nothing will be any more.
  void declare(Context& context) {
    context.send(server_, left_ ? Message{Quit{}} : Register{capacity_.listing});
    pulse_.keep(context);
  }

  void leave(Context& context) {
    if (!std::exchange(left_, true)) {
      declare(context);
      context.record(Left{});
    }
  }

  void answer(const KeepAlive& probe, Address from, double load, Context& context) {
    if (from != server_ || left_) {
      return;
    }
    probed_ = true;
    if (probe.forgotten) {
      declare(context);
    }
    const PowerReading power = capacity_.power();
    context.send(server_,
                 Alive{capacity_.tariff.price(), load, {power.cpu_load, power.memory_use}});
  }

  /// A server that does not probe the resource may not know of it.
  void beat(Context& context) {
    pulse_.beat(context.now());
    if (!std::exchange(probed_, false)) {
      declare(context);
    }
    pulse_.keep(context);
  }

 private:
  /// Without leases, nothing is lost.
  static Duration reminder_period(const Charter& charter) {
    const Rules& rules = *charter.rules;
    return rules.lease > Duration{} ? 2 * std::max(rules.lease, rules.keep_alive) : Duration{};
  }

  Address server_;
  const Capacity& capacity_;
  Pulse pulse_;
  bool probed_ = false;
  bool left_ = false;
};

}  // namespace gridmarket
