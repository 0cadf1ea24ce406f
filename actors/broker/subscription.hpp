// A broker's subscription to the directory, kept alive through lost messages and restarted servers.
#pragma once

#include "actors/pulse.hpp"
#include "actors/roles.hpp"

namespace gridmarket {

class Subscription {
 public:
  explicit Subscription(const Charter& charter)
      : server_(information_server_of(charter.informant)),
        // Without leases, nothing is lost.
        pulse_(Alarm::kKeepAlive, charter.rules->lease) {}

  void ask(Context& context) const { context.send(server_, Subscribe{}); }

  /// Due when the broker gets a job, for which its directory must not stay stale or missing.
  void keep(Context& context) { pulse_.keep(context); }

  void beat(bool has_jobs, Context& context) {
    pulse_.beat(context.now());
    if (has_jobs) {
      ask(context);
      keep(context);
    }
  }

 private:
  Address server_;
  Pulse pulse_;
};

}  // namespace gridmarket
