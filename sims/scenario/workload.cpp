#include "sims/scenario/workload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "market/matching/language/words.hpp"
#include "sims/scenario/limits.hpp"

namespace gridmarket::sims {
namespace {

constexpr formats::Range kFactorRange{1e-6, 1e6};
constexpr const char* kOnlyWhenGenerated = "is for generated tasks, and cannot go with a trace";

double capacity_of(const Scenario& scenario) {
  double capacity = 0;
  for (const ResourceSpec& resource : scenario.resources) {
    capacity += resource.listing->cores * resource.listing->speed;
  }
  return capacity;
}

std::vector<const Attributes*> attributes_of(const Scenario& scenario) {
  std::vector<const Attributes*> all;
  all.reserve(scenario.resources.size());
  for (const ResourceSpec& resource : scenario.resources) {
    all.push_back(&resource.listing->attributes);
  }
  return all;
}

DrawnTerms read_drawn_terms(formats::Table& table) {
  DrawnTerms terms;
  table.find("slack", terms.slack, kFactorRange);
  table.find("estimate", terms.estimate, kFactorRange);
  table.find("bid", terms.bid);
  table.find("worth", terms.worth);
  table.find("decay", terms.decay, {0, kFactorRange.most});
  if (std::string strategy; table.find("strategy", strategy)) {
    table.check("strategy", [&] { terms.strategy.emplace(strategy); });
  }
  return terms;
}

TaskTerms read_terms(formats::Table& table) {
  TaskTerms terms{read_drawn_terms(table)};
  table.find("open_ended", terms.open_ended, {0, 1});
  table.find("cancelled", terms.cancelled, {0, 1});
  return terms;
}

Generator read_generator(formats::Table& table, const UserWorkloads& users, Scenario& scenario) {
  Generator generator{.users = std::max(1, static_cast<int>(scenario.users.size()))};
  Distribution<Duration> length{50s, 150s};
  std::string distribution = "uniform";
  double shape = 1.5;
  table.read("users", generator.users, {1, kMostUsers});
  table.require("tasks_per_user", generator.tasks_per_user, {1, kMostTasks});
  table.require("load", generator.load, kFactorRange);
  table.read("length", length, formats::kPositive);
  table.read("distribution", distribution);
  table.read("shape", shape, {0.01, 100});
  table.read("cores", generator.cores, {1, kMostCores});
  table.read("burst", generator.burst, {1, kMostTasks});
  table.read("cycle", generator.cycle, {0, 1});
  table.read("period", generator.period, formats::kPositive);
  table.find("requires", generator.requirement);
  table.find("input_size", generator.input);
  table.find("output_size", generator.output);
  int array = 1;
  table.find("array", array, {1, kMostTasks});
  table.finish();
  scenario.array = array;
  generator.load /= array;

  table.check("distribution",
              [&] { generator.lengths = make_lengths(folded(distribution), length, shape); });
  table.check("requires", [&] { generator.requirement.check_against(attributes_of(scenario)); });
  if (std::int64_t{generator.users} * generator.tasks_per_user > kMostTasks / array) {
    throw table.error("tasks_per_user", fmt::format("makes over {} tasks in all", kMostTasks));
  }
  const double span = generator.mean_gap(capacity_of(scenario), users) *
                      std::max<double>(generator.tasks_per_user, generator.burst);
  if (span > formats::kLongestTime) {
    throw table.error("load", "is so low that the tasks would outlast the longest simulation");
  }
  return generator;
}

void add_generated_users(std::size_t count, UserSpec user, Scenario& scenario, Parties& parties) {
  if (count < scenario.users.size()) {
    scenario.notices.push_back(
        fmt::format("workload.users is {}, so the users from '{}' on are idle", count,
                    scenario.users[count].name));
  }
  for (std::size_t number = 1; scenario.users.size() < count; ++number) {
    user.name = fmt::format("user-{}", number);
    if (!parties.is_taken(user.name)) {
      parties.add_user(user);
    }
  }
}

/// Returns the index in `Scenario::users` of each of the log's users.
std::vector<std::uint32_t> add_logged_users(const Trace& trace, UserSpec user, Scenario& scenario,
                                            Parties& parties) {
  std::map<std::string, std::uint32_t> idle;
  for (std::uint32_t place = 0; place < scenario.users.size(); ++place) {
    idle.emplace(scenario.users[place].name, place);
  }
  std::vector<std::uint32_t> places;
  for (const std::string& name : trace.users) {
    if (const auto named = idle.extract(name)) {
      places.push_back(named.mapped());
      continue;
    }
    places.push_back(static_cast<std::uint32_t>(scenario.users.size()));
    user.name = name;
    parties.add_user(user);
  }
  for (const auto& [name, place] : idle) {
    scenario.notices.push_back(fmt::format("{}: no job is from the user '{}'", trace.file, name));
  }
  return places;
}

void check_requirements(const Trace& trace, const Scenario& scenario) {
  const std::vector<const Attributes*> resources = attributes_of(scenario);
  for (const auto& [requirement, place] : trace.requirements) {
    try {
      requirement.check_against(resources);
    } catch (const InputError& error) {
      throw error.at(place);
    }
  }
}

Replay read_replay(formats::Table& table, const std::string& file, const Scenario& scenario,
                   TraceCache& cache) {
  for (const std::string_view key : {"users", "tasks_per_user", "length"}) {
    if (table.has(key)) {
      throw table.error(key, kOnlyWhenGenerated);
    }
  }
  Replay replay;
  std::optional<double> load;
  table.find("load", load, kFactorRange);
  table.read("bare", replay.bare);
  table.finish();
  replay.trace = cache.get(file);
  if (load) {
    table.check("load", [&] { replay.scale_to(*load, capacity_of(scenario)); });
  }
  if (!replay.bare) {
    check_requirements(*replay.trace, scenario);
  }
  return replay;
}

}  // namespace

void Workload::make_tasks(Scenario& scenario) const {
  if (const auto* generator = std::get_if<Generator>(&source)) {
    scenario.tasks = generator->generate(capacity_of(scenario), scenario.seed, users);
  } else {
    const auto& replay = std::get<Replay>(source);
    scenario.tasks = replay.tasks();
    scenario.values = replay.trace->values;
    scenario.plans = replay.trace->plans;
  }
  draw_terms(scenario, terms, users);
  expand_arrays(scenario);

  const auto needs_values = [](const DrawnTerms& drawn) { return drawn.strategy || drawn.decay; };
  if (scenario.values.empty() &&
      (needs_values(terms.usual) ||
       std::ranges::any_of(users.all(), needs_values, &UserWorkload::terms))) {
    scenario.notices.emplace_back(
        "strategy and decay have no effect, since no task has a value; set workload.worth");
  }
}

bool Workload::depends_on_seed() const {
  return std::holds_alternative<Generator>(source) || terms.open_ended > 0 || terms.cancelled > 0 ||
         terms.usual.depends_on_seed() ||
         std::ranges::any_of(users.all(), &DrawnTerms::depends_on_seed, &UserWorkload::terms);
}

UserSpec read_usual_user(formats::Table& table, const Scenario& scenario) {
  UserSpec user{.rules = scenario.rules};
  table.find("funds", user.funds);
  table.find("ceiling", user.ceiling);
  return user;
}

UserWorkload read_user_workload(formats::Table& user, const formats::Table& workload) {
  for (const std::string_view key : {"length", "cores", "input_size", "output_size"}) {
    if (user.has(key) && workload.has("trace")) {
      throw user.error(key, kOnlyWhenGenerated);
    }
  }
  UserWorkload own{read_drawn_terms(user)};
  user.find("length", own.length, formats::kPositive);
  user.find("cores", own.cores, {1, kMostCores});
  user.find("input_size", own.input);
  user.find("output_size", own.output);
  return own;
}

Workload read_workload(formats::Table& table, const UserSpec& usual, UserWorkloads users,
                       Scenario& scenario, Parties& parties, TraceCache& cache) {
  TaskTerms terms = read_terms(table);
  if (int retries = 0; table.find("retries", retries, {0, kMostRetries})) {
    scenario.retries = retries;
  }
  table.find("checkpoint", scenario.checkpoints);
  if (std::string file; table.find("trace", file)) {
    Replay replay = read_replay(table, file, scenario, cache);
    const Trace& trace = *replay.trace;
    std::ranges::copy(trace.notices, std::back_inserter(scenario.notices));
    table.check("trace", [&] { replay.users = add_logged_users(trace, usual, scenario, parties); });
    terms.bare = replay.bare;
    return {std::move(replay), terms, std::move(users)};
  }
  Generator generator = read_generator(table, users, scenario);
  add_generated_users(generator.users, usual, scenario, parties);
  return {std::move(generator), terms, std::move(users)};
}

}  // namespace gridmarket::sims
