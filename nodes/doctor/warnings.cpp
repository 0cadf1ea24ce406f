#include "nodes/doctor/warnings.hpp"

#include <fmt/format.h>

#include "market/input_error.hpp"
#include "market/values/units.hpp"
#include "nodes/machine.hpp"
#include "nodes/system/process_limits.hpp"

namespace gridmarket::nodes {
namespace {

/// Jobs inherit the node's own limits, and one that meets them is not told why it failed.
void warn_of_inherited_limits(const Limits& limits, std::vector<std::string>& warnings) {
  const auto check = [&](int resource, std::string_view name, std::int64_t promised) {
    if (const rlim_t limit = process_limit(resource); std::cmp_less(limit, promised)) {
      warnings.push_back(
          fmt::format("jobs inherit this node's limit on {}, which is only {}", name, limit));
    }
  };
  check(RLIMIT_AS, "bytes of address space (ulimit -v)", limits.memory.count);
  check(RLIMIT_DATA, "bytes of data (ulimit -d)", limits.memory.count);
  check(RLIMIT_FSIZE, "bytes in a file (ulimit -f)", limits.disk.count);
  check(RLIMIT_NPROC, "processes (ulimit -u)", limits.processes);
  check(RLIMIT_CPU, "seconds of processor time (ulimit -t)", limits.time / 1s);
}

}  // namespace

std::vector<std::string> warnings_about(const NodeEnvironment& environment) {
  const NodeSettings& settings = environment.settings;
  std::vector<std::string> warnings;
  const Machine machine = this_machine(environment.folder.path());
  const bool runs_jobs = settings.backend.runs_here && settings.cores > 0;
  if (runs_jobs) {
    Limits limits = settings.limits;
    limits.memory = settings.memory.value_or(machine.memory);
    warn_of_inherited_limits(limits, warnings);
  }
  if (runs_jobs && settings.memory > machine.memory) {
    warnings.push_back(
        fmt::format("this node sells {} of memory and the machine has {}: the kernel may kill jobs",
                    to_string(*settings.memory), to_string(machine.memory)));
  }
  if (runs_jobs && settings.cores > machine.cores) {
    warnings.push_back(fmt::format(
        "this node sells {} cores and the machine has {}: jobs will share them, and pay for "
        "the extra time",
        *settings.cores, machine.cores));
  }

  // A name may be of a member who has yet to join.
  const auto roster = environment.membership.roster();
  const auto look_up = [&](std::string_view key, const std::string& name) {
    try {
      roster->named(name);
    } catch (const InputError& error) {
      warnings.emplace_back(error.at(key).at("node.toml").what());
    }
  };
  if (!settings.meta_broker.empty()) {
    look_up("meta_broker", settings.meta_broker);
  }
  std::ranges::for_each(settings.sell_to, std::bind_front(look_up, "sell_to"));
  std::ranges::for_each(settings.buy_from, std::bind_front(look_up, "buy_from"));
  std::ranges::for_each(settings.network, std::bind_front(look_up, "network"));
  return warnings;
}

}  // namespace gridmarket::nodes
