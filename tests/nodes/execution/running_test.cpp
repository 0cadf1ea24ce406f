#include <doctest/doctest.h>
#include <fmt/format.h>

#include <csignal>

#include "job_trial.hpp"
#include "support/eventually.hpp"

namespace gridmarket::testing {

using nodes::Job;
using nodes::JobEnd;
using nodes::JobEnding;

TEST_CASE("a job's code and its two streams are reported, and touch no file" * needs_sandbox()) {
  JobTrial trial;
  const Job job = trial.open().script("echo out; echo err >/dev/stderr; cat; exit 3");
  const JobEnd end = trial.run(job);
  CHECK(end.ending == JobEnding::exited);
  CHECK(end.code == 3);
  CHECK(end.out.text == "out\n");
  CHECK(end.err.text == "err\n");
  CHECK(trial.has_started(job.contract));
  CHECK(trial.heard(job.contract).empty());
  CHECK_FALSE(exists(job.results));
}

TEST_CASE(
    "arguments reach a job as they are, and its environment is what was given and the defaults" *
    needs_sandbox()) {
  JobTrial trial;
  trial.open();
  CHECK(trial.run(trial.job({"printf", "[%s]", "$HOME; *", "", "a b"})).out.text ==
        "[$HOME; *][][a b]");
  Job job = trial.job({"env"});
  job.environment = {"A=1 2"};
  const std::string limits =
      "GRIDMARKET_MEMORY=1073741824\nOMP_NUM_THREADS=1\nJAVA_TOOL_OPTIONS=-XX:MaxRAM=1073741824 "
      "-XX:MaxRAMPercentage=60.0\n";
  CHECK(trial.run(job).out.text ==
        "A=1 2\nPATH=/usr/local/bin:/usr/bin:/bin\nHOME=/job/1\nLANG=C.UTF-8\n" + limits);
  job = trial.job({"env"});
  job.environment = {"HOME=/tmp", "PATH=/nowhere:/bin", "LANG=C"};
  CHECK(trial.run(job).out.text == "HOME=/tmp\nPATH=/nowhere:/bin\nLANG=C\n" + limits);
}

TEST_CASE("a job that cannot start says why, and the next one runs" * needs_sandbox()) {
  JobTrial trial;
  Job job = trial.open().job({"true"});
  std::string cause;
  SUBCASE("no such program") {
    job.command = {"no-such-program"};
    cause = "cannot run 'no-such-program': No such file or directory";
  }
  SUBCASE("not executable") {
    job.command = {"/etc/passwd"};
    cause = "Permission denied";
  }
  SUBCASE("no command") {
    job.command = {};
    cause = "no command";
  }
  SUBCASE("too wide") {
    job.limits.cores = 3;
    cause = "needs 3 cores";
  }
  SUBCASE("a zero byte") {
    job.command.emplace_back("a\0b", 3);
    cause = "zero byte";
  }
  SUBCASE("too long") {
    job.command.emplace_back(5 << 20, 'x');
    cause = "over 4 MiB";
  }
  SUBCASE("an output that leaves its folder") {
    job.outputs = {"a/../../b"};
    cause = "'a/../../b' is not inside";
  }
  SUBCASE("inputs that are gone") {
    job.inputs = {trial.folder / "absent"};
    cause = "absent";
  }
  const JobEnd end = trial.run(job);
  CHECK(end.ending == JobEnding::not_started);
  CHECK(end.ran == 0s);
  CHECK((end.code == 127) == end.cause.starts_with("cannot run"));
  CHECK_MESSAGE(end.cause.find(cause) != std::string::npos, end.cause);
  CHECK(trial.run(trial.job({"echo", "next"})).out.text == "next\n");
}

TEST_CASE("a job that dies of a signal is told from one that exits" * needs_sandbox()) {
  JobTrial trial;
  const JobEnd end = trial.run(trial.open().script("sleep 0.05; kill -SEGV $$"));
  CHECK(end.ending == JobEnding::signalled);
  CHECK(end.code == 139);
  CHECK(end.cause == "killed by signal 11 (Segmentation fault)");
  CHECK(end.ran >= 50ms);
}

TEST_CASE("a large stream goes to a file whole, and only its start is live" * needs_sandbox()) {
  JobTrial trial;
  Job job = trial.open().job({"seq", "100000"});
  job.live = {6};
  std::string expected;
  for (int line = 1; line <= 100000; ++line) {
    expected += fmt::format("{}\n", line);
  }
  const JobEnd end = trial.run(job);
  CHECK(end.out.text.empty());
  CHECK(end.out.size.count == std::ssize(expected));
  CHECK((read_file(end.out.file) == expected));
  CHECK(trial.heard(job.contract) == "1\n2\n3\n");
}

TEST_CASE("no process of a job outlives it, with or without the sandbox" * needs_sandbox()) {
  JobTrial trial;
  SUBCASE("sandboxed") {
    trial.settings.enabled = true;
  }
  SUBCASE("not sandboxed") {
    trial.settings.enabled = false;
  }
  trial.open();
  const std::string seconds = unique_sleep();

  const Job leaves = trial.script(fmt::format("(setsid sleep {} &); sleep 0.05", seconds));
  CHECK(trial.run(leaves).ending == JobEnding::exited);
  CHECK(processes_with(seconds) == 0);

  const Job deaf =
      trial.script(fmt::format("trap '' TERM; (setsid sleep {0} &); echo up; sleep {0}", seconds));
  trial.start_and_hear(deaf);
  REQUIRE(eventually([&] { return processes_with(seconds) == 2; }));
  trial.executor().stop(deaf.contract);
  const JobEnd end = trial.await_end(deaf.contract);
  CHECK(end.ending == JobEnding::stopped);
  CHECK(end.code == 128 + SIGKILL);
  CHECK(end.ran >= nodes::Limits{}.grace);
  CHECK(processes_with(seconds) == 0);
}

TEST_CASE("a stopped job may clear up first" * needs_sandbox()) {
  JobTrial trial;
  Job job = trial.open().script(
      "trap 'echo saved >state; exit' TERM; echo up; while :; do sleep 0.01; done");
  job.outputs = {"state"};
  trial.start_and_hear(job);
  trial.executor().stop(job.contract);
  const JobEnd end = trial.await_end(job.contract);
  CHECK(end.ending == JobEnding::stopped);
  CHECK(read_file(end.outputs / "state") == "saved\n");
}

TEST_CASE("jobs beyond the cores wait, and can be stopped while they do" * needs_sandbox()) {
  JobTrial trial;
  const Job first = trial.open(1).script("echo up; sleep 600");
  const Job second = trial.job({"true"});
  const Job third = trial.job({"true"});
  trial.start_and_hear(first);
  trial.executor().start(second);
  trial.executor().start(third);
  CHECK(trial.executor().capacity().load == 1);

  trial.executor().stop(second.contract);
  CHECK(trial.await_end(second.contract).ending == JobEnding::stopped);
  CHECK_FALSE(trial.has_started(second.contract));
  CHECK_FALSE(trial.has_started(third.contract));
  trial.executor().stop(first.contract);
  CHECK(trial.await_end(third.contract).ending == JobEnding::exited);
}

TEST_CASE("every job of a mixed stream ends once, with its own output" * needs_sandbox()) {
  JobTrial trial;
  trial.open(3);
  std::vector<Job> jobs;
  for (int item = 0; item < 300; ++item) {
    Job& job = jobs.emplace_back(trial.job({"echo", std::to_string(item)}));
    job.contract.buyer = Party(1 + item / 20 % 5);
    job.limits.cores = 1 + item % 3;
    trial.executor().start(job);
    if (item % 7 == 0) {
      trial.executor().stop(jobs[std::size_t{7} * (item / 14)].contract);
    }
  }
  for (int item = 0; item < 300; ++item) {
    const JobEnd end = trial.await_end(jobs[item].contract);
    if (item % 7 != 0 || end.ending != JobEnding::stopped) {
      CHECK(end.out.text == fmt::format("{}\n", item));
    }
  }
}

TEST_CASE("closing an executor leaves no process and no file" * needs_sandbox()) {
  JobTrial trial;
  const std::string seconds = unique_sleep();
  trial.start_and_hear(trial.open().script("touch a /tmp/b; echo up; sleep " + seconds));
  trial.adopt(nullptr);
  CHECK(processes_with(seconds) == 0);
  CHECK(is_empty(trial.settings.scratch));
}

TEST_CASE("jobs die with a node that is killed, and its restart clears up" * needs_sandbox()) {
  JobTrial trial;
  trial.check_job_dies_with_node([&] { trial.open(); });
  trial.open().adopt(nullptr);
  CHECK(is_empty(trial.settings.scratch));
}

TEST_CASE("a job whose runner is killed is a lost attempt") {
  JobTrial trial;
  trial.settings.enabled = false;
  CHECK(trial.run(trial.open().script("kill -KILL $PPID")).ending == JobEnding::lost);
  CHECK(trial.run(trial.script("test -w \"$HOME\" && test $(id -u) != 0")).code == 0);
}

}  // namespace gridmarket::testing
