// `gridmarket trace`: checks a job log and gives its totals.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <memory>

#include "cli/commands.hpp"
#include "cli/notice.hpp"
#include "formats/text_table.hpp"
#include "sims/traces/trace.hpp"

namespace gridmarket::cli {
namespace {

struct TraceOptions {
  std::string file;
  bool json = false;
};

nlohmann::ordered_json totals_of(const sims::Trace& trace) {
  nlohmann::ordered_json totals{{"jobs", trace.tasks.size()},
                                {"skipped", trace.skipped},
                                {"users", trace.users.size()},
                                {"core_seconds", trace.core_seconds}};
  if (trace.core_seconds == std::floor(trace.core_seconds) && trace.core_seconds < 0x1p63) {
    totals["core_seconds"] = std::llround(trace.core_seconds);
  }
  return totals;
}

int run_trace(const TraceOptions& options) {
  const sims::Trace trace = sims::read_trace(options.file);
  print_notices(trace.notices);
  const nlohmann::ordered_json totals = totals_of(trace);
  std::vector<formats::TextRow> rows(2);
  for (const auto& [name, total] : totals.items()) {
    rows[0].push_back(name);
    rows[1].push_back(total.dump());
  }
  fmt::print("{}", options.json ? totals.dump(2) + "\n" : formats::text_table(rows));
  return kSuccess;
}

}  // namespace

Command trace_command() {
  const auto options = std::make_shared<TraceOptions>();
  return {
      .name = "trace",
      .summary = "Check a job log and count its jobs, users and work",
      .example = "gridmarket trace examples/jobs.csv --json",
      .options =
          {
              {"FILE", "", "A log in SWF, GWF or CSV, compressed or not", &options->file},
              {"--json", "", "Print one JSON object", &options->json},
          },
      .run = [options] { return run_trace(*options); },
  };
}

}  // namespace gridmarket::cli
