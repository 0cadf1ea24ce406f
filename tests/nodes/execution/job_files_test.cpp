#include <doctest/doctest.h>

#include "job_trial.hpp"

namespace gridmarket::testing {

using nodes::Job;
using nodes::JobEnd;
using nodes::JobEnding;
using std::filesystem::perms;

TEST_CASE("each item gets its own copy of the inputs, and its outputs come back" *
          needs_sandbox()) {
  JobTrial trial;
  trial.open(1);
  permissions(trial.folder.write("node/inputs/data/words", "one\n"), perms::owner_read);
  permissions(
      trial.folder.write("node/inputs/script",
                         "#!/bin/sh\necho two >>data/words; mkdir -p out/deep; ls >out/deep/a"),
      perms::owner_all);
  for (int item = 0; item < 2; ++item) {
    Job job = trial.job({"./script"});
    job.inputs = {trial.folder / "node/inputs"};
    job.outputs = {"data/words", "out/", "./out/deep/a"};
    const JobEnd end = trial.run(job);
    CHECK(end.ending == JobEnding::exited);
    CHECK(read_file(end.outputs / "data/words") == "one\ntwo\n");
    CHECK(read_file(end.outputs / "out/deep/a") == "data\nout\nscript\n");
  }
  CHECK(read_file(trial.folder / "node/inputs/data/words") == "one\n");
}

TEST_CASE("a missing output fails a job that otherwise succeeded" * needs_sandbox()) {
  JobTrial trial;
  trial.open();
  for (const auto& [script, ending] : {std::pair("echo 1 >a", JobEnding::missing_output),
                                       {"echo 1 >a; exit 4", JobEnding::exited}}) {
    Job job = trial.script(script);
    job.outputs = {"b", "a"};
    const JobEnd end = trial.run(job);
    CHECK(end.ending == ending);
    CHECK(read_file(end.outputs / "a") == "1\n");
  }
}

TEST_CASE("no link leads an output out of the working folder" * needs_sandbox()) {
  JobTrial trial;
  const std::string secrets = trial.folder.write("node/secrets/key", "secret").parent_path();
  trial.open();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"ln -s $0/key out", "out"},
      {"ln -s $0 out", "out/key"},
      {"ln -s $0 out", "out/"},
      {"ln -s $0 out", "out/."},
      {"cd /; rmdir $HOME; ln -s $0 $HOME", "key"},
      {"mkfifo out", "out"}};
  for (const auto& [script, output] : cases) {
    Job job = trial.job({"sh", "-c", script, secrets});
    job.outputs = {output};
    const JobEnd end = trial.run(job);
    CHECK(end.ending == JobEnding::missing_output);
    CHECK(end.outputs.empty());
  }

  Job job = trial.job(
      {"sh", "-c", "mkdir out; ln -s $0 out/link; echo 1 >out/a; chmod 4100 out/a; chmod 0 out .",
       secrets});
  job.outputs = {"out"};
  const JobEnd end = trial.run(job);
  CHECK_FALSE(is_symlink(end.outputs / "out/link"));
  CHECK(status(end.outputs / "out/a").permissions() == static_cast<perms>(0500));
  CHECK(read_file(secrets + "/key") == "secret");
}

TEST_CASE("an item finds nothing that the last one left" * needs_sandbox()) {
  JobTrial trial;
  trial.open(1);
  for (const char* litter :
       {"true", "touch a /tmp/b /dev/shm/c /job/d", "mkdir -p a/b /job/.staged/c; chmod 0 a/b a .",
        "rmdir $HOME", "mv $HOME /job/moved; mkdir $HOME", "chmod 0 /tmp /job",
        "mkdir -p $(printf '1/%.0s' $(seq 1500))"}) {
    CAPTURE(litter);
    trial.run(trial.script(litter));
    const Job next = trial.script("touch here; find /job /tmp /dev/shm -mindepth 1");
    const std::string home = "/job/" + std::to_string(next.contract.attempt.task.item);
    // NOLINTNEXTLINE(performance-inefficient-string-concatenation): an expected value
    CHECK(trial.run(next).out.text == home + "\n" + home + "/here\n");
  }
}

}  // namespace gridmarket::testing
