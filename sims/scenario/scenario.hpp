// A simulation's whole input, resolved: the grid, the users and every task.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "market/rules.hpp"
#include "market/sellers/listing.hpp"
#include "protocols/reservation.hpp"

namespace gridmarket::sims {

struct FaultPlan;

struct ResourceSpec {
  /// Its party is `resource_party(index)`. Its latency is the scenario's plus its site's.
  std::shared_ptr<const Listing> listing;
  std::shared_ptr<const Rules> rules;
  /// When it drains and quits.
  Time leaves = kNever;
  /// What a core-second of running costs its owner. Only the measures use it.
  Price cost;
};

struct UserSpec {
  std::string name;
  Money funds = Money::unlimited();
  /// The highest price that it pays for a task without a bid.
  Price ceiling = Price::unlimited();
  std::shared_ptr<const Rules> rules;
  /// The resource that this user owns, if any. The two are one party, which both buys and sells.
  Party owns = kNobody;
};

struct ScenarioTask {
  /// An index into `Scenario::users`.
  std::uint32_t user = 0;
  int cores = 1;
  Time submit;
  /// Its true length, which only the simulator knows. Policies see the estimate.
  Duration length{};
  Duration estimate{};
  Time deadline = kNever;
  Money budget = Money::unlimited();
  Price bid;
  /// Null for most tasks, and shared by those that ask for the same.
  std::shared_ptr<const TaskSpec> spec;
};

/// What a task's result is worth to its user. No role sees it.
struct TaskValue {
  /// For a result that is on time, and not delayed.
  Money amount;
  /// The share of the amount that is lost for each length of the task by which it is delayed.
  double decay = 0;

  GRIDMARKET_FIELDS(amount, decay)
};

/// One for each of some tasks, or empty if none of them has a value. They are kept beside the tasks
/// so that a simulation without values spends no memory on them.
using TaskValues = std::vector<std::optional<TaskValue>>;

/// The plans of the jobs that wait for others, and of those others.
using JobPlans = std::map<JobId, std::shared_ptr<const JobPlan>>;

struct Cancellation {
  /// The index of the job's first task in `Scenario::tasks`.
  std::size_t place = 0;
  Time time;
};

struct ReservationSpec {
  /// An index into `Scenario::users`.
  std::size_t user = 0;
  Time submit;
  ReservationRequest request;
  /// Changes to the reservation, each with the time at which it is asked for.
  std::vector<std::pair<Time, ChangeReservation>> changes;
  Time release = kNever;
  /// The tasks that run under it, numbered from 1.
  std::vector<std::size_t> tasks;
  /// The file and line that list those tasks, for error messages.
  std::string place;
};

struct Scenario {
  std::uint64_t seed = 1;
  /// How long a message takes, one way, between any two parties.
  Duration latency{};
  /// Tasks submitted before this are left out of the measures.
  Duration warmup{};
  /// The rules of `[market]`. A resource or a user may have others.
  std::shared_ptr<const Rules> rules;

  /// Whether every party has an information server, as on nodes, or all share one.
  bool gossips = false;
  /// The most that one party may owe another.
  Money credit_limit = Money::unlimited();
  /// Waiting tasks are given up after this long with no task running, ending or still to come.
  Duration standstill = 24h;
  /// Null if the scenario has no faults.
  std::shared_ptr<const FaultPlan> faults;
  /// Whether the run is audited, and stops at a broken promise.
  bool check = false;

  std::vector<ResourceSpec> resources;
  std::vector<UserSpec> users;
  /// In order of submission. The task at index N is job N + 1, or a later item of an array.
  std::vector<ScenarioTask> tasks;
  TaskValues values;
  JobPlans plans;
  /// How many tasks in a row make each job.
  std::uint32_t array = 1;
  /// How many lost attempts each task survives.
  std::uint32_t retries = Submission{}.retries;
  /// Whether a task that is evicted or reaches its time limit saves its work.
  bool checkpoints = false;
  std::vector<Cancellation> cancellations;
  std::vector<ReservationSpec> reservations;
  /// How many meta-brokers share the sites. With gossip, each resource has its own instead.
  int meta_brokers = 1;

  /// False only if every seed is sure to give the same run.
  bool depends_on_seed = true;

  /// The settings as TOML that reruns the simulation, with the command line's changes applied.
  std::string resolved;
  /// The files that it was read from, which no output may replace.
  std::vector<std::filesystem::path> inputs;
  /// What the user should hear of the input, such as skipped jobs and ignored columns.
  std::vector<std::string> notices;

  /// Parties are numbered from 1: the resources, then the users, then the market's own servers.
  static Party resource_party(std::size_t place) { return Party{place + 1}; }
  Party user_party(std::size_t place) const {
    const Party owned = place < users.size() ? users[place].owns : kNobody;
    return owned != kNobody ? owned : Party{resources.size() + place + 1};
  }
  Party server_party(std::size_t place) const { return user_party(users.size() + place); }
  static std::size_t place_of(TaskId task) {
    return static_cast<std::size_t>(task.job) - 1 + task.item;
  }
  JobId job_at(std::size_t place) const {
    return JobId{static_cast<std::uint32_t>(place - place % array + 1)};
  }

  std::optional<TaskValue> value_of(std::size_t place) const {
    return values.empty() ? std::nullopt : values[place];
  }

  /// The party's name, as the output files give it.
  std::string name_of(Party party) const;
};

}  // namespace gridmarket::sims
