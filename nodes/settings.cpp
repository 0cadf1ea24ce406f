#include "nodes/settings.hpp"

#include <fmt/format.h>

#include <fstream>
#include <map>

#include "actors/catalogue.hpp"
#include "formats/settings/rules.hpp"
#include "nodes/identity/record.hpp"
#include "nodes/system/temporary_file.hpp"

namespace gridmarket::nodes {
namespace {

constexpr const char* kSettingsFile = "node.toml";
constexpr formats::Range kCoresForSale{0, 1 << 20};

formats::Setting settings_in(const std::filesystem::path& file) {
  return exists(file) ? formats::read_settings(file) : formats::Setting{};
}

void read_endpoint(formats::Table& table, std::string_view key, std::optional<Endpoint>& endpoint) {
  if (std::string text; table.find(key, text)) {
    table.check(key, [&] { endpoint = parse_endpoint(text); });
  }
}

void read_place(formats::Table& table, NodeSettings& settings) {
  if (table.find("name", settings.name)) {
    table.check("name", [&] { check_member_name(*settings.name); });
  }
  read_endpoint(table, "listen", settings.listen);
  read_endpoint(table, "advertise", settings.advertise);
  if (settings.advertise && (is_wildcard(*settings.advertise) || settings.advertise->port == 0)) {
    throw table.error("advertise", "must be an address and a port that others can dial");
  }
  table.find("site", settings.site);
  table.find("meta_broker", settings.meta_broker);
  table.find("attributes", settings.attributes);
}

void read_terms(formats::Table& table, NodeSettings& settings) {
  table.find("cores", settings.cores, kCoresForSale);
  table.find("memory", settings.memory, {.least = 1});
  table.find("price", settings.price);
  table.find("max_price", settings.max_price, {.least = settings.price.credits()});
  table.find("time_limit", settings.limits.time, formats::kPositive);
  table.find("disk_limit", settings.limits.disk, {.least = 1});
  table.find("output_limit", settings.limits.output, {.least = 1});
  table.find("process_limit", settings.limits.processes, {.least = 1});
  table.find("cache_limit", settings.cache_limit);
  table.find("sell_to", settings.sell_to);
  table.find("network", settings.network);
  table.find("ceiling", settings.ceiling);
  table.find("buy_from", settings.buy_from);
  table.find("credit_limit", settings.credit_limit);
  table.find("keep_finished", settings.keep_finished, {.least = 1});
  table.find("keep_ledger", settings.keep_ledger, {.least = 1});
  table.find("overtime", settings.overtime, {.least = 1});
}

void read_execution(formats::Table& table, NodeSettings& settings) {
  settings.backend = read_backend(table);
  table.find("sandbox", settings.sandbox);
  if (table.find("gpus", settings.gpus, kCoresForSale) && settings.gpus > 0 && !settings.sandbox) {
    throw table.error("gpus", "need the sandbox, which is what gives each to one job alone");
  }
  if (table.find("gpu_devices", settings.gpu_devices) && !settings.gpu_devices.starts_with('/')) {
    throw table.error("gpu_devices", "must be a folder's full path");
  }
  std::vector<std::string> readable;
  table.find("readable", readable);
  for (const std::filesystem::path folder : readable) {
    if (!folder.is_absolute() || !exists(folder)) {
      throw table.error("readable", fmt::format("'{}' is not a folder's full path, nor a file's",
                                                folder.c_str()));
    }
    settings.readable.push_back(folder);
  }
}

void read_market(formats::Table market, NodeSettings& settings) {
  Rules& rules = settings.rules = rules_for_real_network();
  rules.keep_alive = 1s;
  rules.finite_prices_only = false;
  apply_preset(rules, "late-binding");
  const bool names_scheduler = market.has("scheduler");
  rules = formats::read_rules(market, rules, standard_catalogue());
  market.finish();
  if (rules.scheduler == "time-shared" || rules.scheduler == "round-robin" ||
      rules.scheduler == "proportional-share") {
    const std::string trouble = fmt::format(
        "'{}' shares cores, and a node gives each job cores of its own", rules.scheduler);
    if (names_scheduler) {
      throw market.error("scheduler", trouble + "; choose fcfs, edf or backfill");
    }
    rules.scheduler = "backfill";
    settings.substitution = fmt::format(
        "preset '{}' runs with the scheduler 'backfill' here, since {}", rules.preset, trouble);
  }
  if (rules.keep_alive <= 0s || rules.lease <= 0s) {
    throw market.error(rules.lease <= 0s ? "lease" : "keep_alive",
                       "must be above 0, or a node could not tell that a peer has died");
  }
}

}  // namespace

NodeSettings read_node_settings(const std::filesystem::path& folder,
                                const formats::Setting& changes) {
  formats::Setting document = settings_in(folder / kSettingsFile);
  for (const formats::Setting& change : changes.items) {
    document.put(change.key, change);
  }
  NodeSettings settings;
  formats::Table table(document);
  read_place(table, settings);
  read_terms(table, settings);
  read_execution(table, settings);
  for (formats::Table& instrument : table.tables("instrument")) {
    settings.instruments.read(instrument);
    if (settings.instruments.listed.back().attached && !settings.backend.runs_here) {
      throw instrument.error("devices", "need the local back end, as these jobs run elsewhere");
    }
  }
  read_market(table.table("market"), settings);
  table.find("owner_first", settings.rules.owner_first);
  table.finish();
  return settings;
}

void amend_node_settings(const std::filesystem::path& folder, const formats::Setting& changes) {
  const std::filesystem::path file = weakly_canonical(folder / kSettingsFile);
  const formats::Setting document = settings_in(file);
  std::string text;
  std::map<std::string, std::string> new_line_at;
  for (const formats::Setting& change : changes.items) {
    const std::string line = formats::to_toml({.items = {change}});
    if (const formats::Setting* old = document.find(change.key); old == nullptr) {
      text += line;
    } else if (old->text != change.text) {
      new_line_at[old->place] = line;
    }
  }
  if (text.empty() && new_line_at.empty()) {
    return;
  }
  std::ifstream old_lines(file);
  std::string line;
  for (int number = 1; std::getline(old_lines, line); ++number) {
    const auto changed = new_line_at.find(fmt::format("{}:{}", file.string(), number));
    text += changed == new_line_at.end() ? line + '\n' : changed->second;
  }
  if (!old_lines.eof() && exists(file)) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
  }
  TemporaryFile draft(file);
  write_whole(draft.descriptor(), text);
  draft.publish();
}

}  // namespace gridmarket::nodes
