#include "sims/scenario/bare_log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/settings/values.hpp"
#include "sims/scenario/limits.hpp"

namespace gridmarket::sims {
namespace {

constexpr std::string_view kBareScenario = R"(
[market]
preset = "nimrodg"
scheduler = "fcfs"
keep_alive = 0

[[resource]]
name = "{}"
cores = {}

[workload]
bare = true
)";

void set_places(formats::Setting& setting, const std::string& place) {
  setting.place = place;
  for (formats::Setting& item : setting.items) {
    set_places(item, place);
  }
}

}  // namespace

BareLog scenario_around(const Trace& trace) {
  std::int64_t cores = trace.max_procs;
  std::string_view reason = "its MaxProcs";
  if (cores == 0) {
    cores = std::min<std::int64_t>(trace.peak_cores, kMostCores);
    reason = "its peak use";
  } else if (cores < trace.widest_job) {
    cores = trace.widest_job;
    reason = "its widest job";
  }
  std::string name = "cluster";
  while (std::ranges::count(trace.users, name) > 0) {
    name += '_';
  }
  formats::Setting document =
      formats::parse_settings(fmt::format(kBareScenario, name, cores), trace.file);
  document.open("workload").put("trace", formats::text_setting(trace.file));
  set_places(document, trace.file);
  return {std::move(document),
          fmt::format("{}: a bare log gets one fcfs resource of {} cores ({}), and no deadline, "
                      "budget or requirement of its own applies",
                      trace.file, cores, reason)};
}

}  // namespace gridmarket::sims
