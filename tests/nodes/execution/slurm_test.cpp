#include <doctest/doctest.h>
#include <fmt/format.h>
#include <unistd.h>

#include "job_trial.hpp"
#include "nodes/execution/slurm_executor.hpp"
#include "support/eventually.hpp"
#include "support/slurm_cluster.hpp"

namespace gridmarket::testing {

using nodes::Job;
using nodes::JobEnd;
using nodes::JobEnding;

namespace {

doctest::skip needs_slurm() {
  return {!slurm_installed() || !sandbox_allowed()};
}

void open_on_slurm(JobTrial& trial, nodes::SlurmSettings slurm = {}) {
  slurm.program = gridmarket_command({}).front();
  trial.adopt(nodes::make_slurm_executor(slurm, trial.settings, trial.events()));
}

/// Another user's job that takes the whole machine. Gives its number.
std::string fill_slurm(const std::string& partition) {
  return std::to_string(std::stoi(SlurmCluster::ask(
      {"sbatch", "--parsable", "-c4", "-o/dev/null", "-p" + partition, "--wrap=sleep 600"})));
}

void check_cause(const JobEnd& end, JobEnding ending, const std::string& words) {
  CHECK(end.ending == ending);
  CHECK_MESSAGE(end.cause.find(words) != std::string::npos, end.cause);
}

}  // namespace

TEST_CASE("on Slurm, jobs share an allocation and behave as they do locally" * needs_slurm()) {
  const SlurmCluster cluster;
  JobTrial trial;
  open_on_slurm(trial, {.partition = "short"});
  const nodes::Capacity capacity = trial.executor().capacity();
  CHECK(capacity.cores == 4);
  CHECK(capacity.memory.count == (std::int64_t{8192} - std::int64_t{4} * 32) << 20);
  CHECK(capacity.longest_job == 4min - 1min - 15s);
  CHECK_FALSE(capacity.backs_promises);
  const auto spec = [&](const std::string& script) {
    Job job = trial.script(script);
    job.limits.time = 1min;
    return job;
  };

  // Every byte passes through srun's streams unchanged.
  std::string bytes;
  for (int value = 0; value < 4096; ++value) {
    bytes.push_back(static_cast<char>(value));
  }
  Job job = spec("cat in; cp in out; whoami >&2; ls /home 2>/dev/null; env | grep SLURM; exit 3");
  job.inputs = {trial.folder.write("node/inputs/in", bytes).parent_path()};
  job.environment = {"BYTES=" + bytes.substr(1, 255)};
  job.outputs = {"out"};
  const JobEnd end = trial.run(job);
  REQUIRE_MESSAGE(end.code == 3, end.cause);
  CHECK((end.out.text == bytes));
  CHECK(end.err.text == "job\n");
  CHECK((read_file(end.outputs / "out") == bytes));

  job = spec("sleep 600");
  job.limits.time = 100ms;
  CHECK(trial.run(job).limit == nodes::Limit::time);
  job = spec("printf up; sleep 600");
  trial.start_and_hear(job);
  trial.executor().stop(job.contract);
  CHECK(trial.await_end(job.contract).ending == JobEnding::stopped);
  check_cause(trial.run(trial.job({"true"})), JobEnding::not_started, "at most");
  CHECK(SlurmCluster::jobs("all").size() == 1);

  std::vector<Job> array;
  for (int item = 0; item < 200; ++item) {
    trial.executor().start(array.emplace_back(spec(fmt::format("echo {}", item))));
  }
  for (int item = 0; item < 200; ++item) {
    CHECK(trial.await_end(array[item].contract).out.text == fmt::format("{}\n", item));
  }
  CHECK(SlurmCluster::jobs("all").size() <= 4);

  trial.adopt(nullptr);
  CHECK(SlurmCluster::jobs("running,pending").empty());
  CHECK(is_empty(trial.settings.scratch));
}

TEST_CASE("time in Slurm's queue is not run time, and idle allocations are returned" *
          needs_slurm()) {
  const SlurmCluster cluster;
  const std::string other = fill_slurm("main");
  REQUIRE(eventually([] { return SlurmCluster::jobs("running").size() == 1; }));
  JobTrial trial;
  open_on_slurm(trial, {.linger = 1s});
  CHECK(trial.executor().capacity().load == 1);

  const Job job = trial.job({"true"});
  const Job withdrawn = trial.job({"true"});
  trial.executor().start(job);
  trial.executor().start(withdrawn);
  REQUIRE(eventually([] { return SlurmCluster::jobs("pending").size() == 2; }));
  trial.executor().stop(withdrawn.contract);
  CHECK(trial.await_end(withdrawn.contract).ending == JobEnding::stopped);
  REQUIRE(eventually([] { return SlurmCluster::jobs("pending").size() == 1; }));
  CHECK_FALSE(trial.has_started(job.contract));

  const auto freed = std::chrono::steady_clock::now();
  SlurmCluster::ask({"scancel", other});
  const JobEnd end = trial.await_end(job.contract);
  CHECK(end.ending == JobEnding::exited);
  CHECK(end.ran < std::chrono::steady_clock::now() - freed);
  CHECK(eventually([] { return SlurmCluster::jobs("running,pending").empty(); }));
}

TEST_CASE("a job that Slurm kills, pre-empts or holds is lost, with the cause" * needs_slurm()) {
  const SlurmCluster cluster;
  JobTrial trial;
  open_on_slurm(trial);
  // Even a job that exits with 0 at Slurm's signal has no result.
  const std::string script = "trap 'exit 0' TERM; echo up; sleep 600 & wait";
  Job job = trial.script(script);
  trial.start_and_hear(job);
  SlurmCluster::ask({"scancel", SlurmCluster::jobs("running").at(0)});
  check_cause(trial.await_end(job.contract), JobEnding::lost, "CANCELLED");

  job = trial.script(script);
  trial.start_and_hear(job);
  fill_slurm("urgent");
  check_cause(trial.await_end(job.contract), JobEnding::lost, "PREEMPT");

  job = trial.job({"true"});
  trial.executor().start(job);
  REQUIRE(eventually([] { return SlurmCluster::jobs("running").size() == 1; }));
  REQUIRE(eventually([] { return SlurmCluster::jobs("pending").size() == 1; }));
  SlurmCluster::ask({"scontrol", "hold", SlurmCluster::jobs("pending").at(0)});
  check_cause(trial.await_end(job.contract), JobEnding::not_started, "JobHeld");
}

TEST_CASE("a killed node's jobs end, and its restart finds the allocation" * needs_slurm()) {
  const SlurmCluster cluster;
  JobTrial trial;
  trial.check_job_dies_with_node([&] { open_on_slurm(trial); });

  open_on_slurm(trial);
  CHECK(trial.run(trial.job({"echo", "again"})).out.text == "again\n");
  CHECK(SlurmCluster::jobs("all").size() == 1);
}

TEST_CASE("only a Slurm reservation backs promises" * needs_slurm()) {
  const SlurmCluster cluster;
  SlurmCluster::ask({"scontrol", "create", "reservation", "reservationname=kept", "starttime=now",
                     "duration=30-00:00:00", fmt::format("users={}", geteuid()), "nodes=ALL",
                     "corecnt=2"});
  JobTrial trial;
  open_on_slurm(trial, {.reservation = "kept"});
  CHECK(trial.executor().capacity().backs_promises);
  CHECK(trial.executor().capacity().cores == 2);
  CHECK(trial.run(trial.job({"echo", "kept"})).out.text == "kept\n");
}

TEST_CASE("a job that outruns an allocation which Slurm cut short is lost, and says so" *
          needs_slurm()) {
  const SlurmCluster cluster({.job_submit = "job.time_limit = 1"});
  JobTrial trial;
  open_on_slurm(trial);
  Job job = trial.job({"sleep", "600"});
  job.open_ended = true;
  check_cause(trial.run(job), JobEnding::lost, "Slurm could give it only 1m");
}

TEST_CASE("a missing reservation, a rejection and Slurm being down each give their cause" *
          needs_slurm()) {
  SlurmCluster cluster;
  const auto check_trouble = [](const nodes::SlurmSettings& slurm, const std::string& words,
                                int cores) {
    JobTrial trial;
    open_on_slurm(trial, slurm);
    CHECK(trial.executor().capacity().cores == cores);
    check_cause(trial.run(trial.job({"true"})), JobEnding::not_started, words);
  };
  check_trouble({.reservation = "none"}, "not found", 0);
  check_trouble({.options = {"--constraint=quantum"}}, "Invalid feature", 4);
  SlurmCluster::ask({"scontrol", "update", "partitionname=short", "state=down"});
  check_trouble({.partition = "short"}, "'short' is DOWN", 0);

  JobTrial trial;
  open_on_slurm(trial);
  cluster.stop_controller();
  check_cause(trial.run(trial.job({"true"})), JobEnding::not_started, "Unable to contact");
  CHECK(eventually([&] { return trial.executor().capacity().cores == 0; }));
  cluster.start_controller();
  CHECK(eventually([&] { return trial.executor().capacity().cores == 4; }));
  CHECK(trial.run(trial.job({"echo", "back"})).out.text == "back\n");
}

}  // namespace gridmarket::testing
