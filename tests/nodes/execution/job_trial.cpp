#include "job_trial.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/eventually.hpp"

namespace gridmarket::testing {

JobTrial::JobTrial() : settings{.scratch = folder / "node/scratch", .hidden = {folder / "node"}} {
  create_directory(folder / "node");
  permissions(folder / "node", std::filesystem::perms::owner_all);
}

nodes::JobEvents JobTrial::events() {
  return {[this](const ContractId& contract) {
            const std::scoped_lock lock(mutex_);
            records_[contract].started = true;
          },
          [this](const ContractId& contract, nodes::Stream stream, std::string_view text) {
            const std::scoped_lock lock(mutex_);
            records_[contract].printed[stream] += text;
          },
          [this](const nodes::JobEnd& end) {
            const std::scoped_lock lock(mutex_);
            records_[end.contract].ends.push_back(end);
          }};
}

JobTrial& JobTrial::open(int cores) {
  adopt(nodes::make_local_executor(settings, cores, events()));
  return *this;
}

nodes::Job JobTrial::job(std::vector<std::string> command) {
  const std::uint32_t item = items_++;
  return {.contract = {Party{1}, {{JobId{1}, item}, 1}},
          .command = std::move(command),
          .results = folder / fmt::format("node/results/{}", item)};
}

nodes::JobEnd JobTrial::run(const nodes::Job& job) {
  executor_->start(job);
  return await_end(job.contract);
}

void JobTrial::start_and_hear(nodes::Job job) {
  job.live = nodes::kSmallStream;
  executor_->start(job);
  REQUIRE(eventually([&] { return !heard(job.contract).empty(); }));
}

nodes::JobEnd JobTrial::await_end(const ContractId& contract) {
  REQUIRE(eventually([&] { return !record_of(contract).ends.empty(); }));
  const std::vector<nodes::JobEnd> ends = record_of(contract).ends;
  CHECK(ends.size() == 1);
  return ends.front();
}

void JobTrial::check_job_dies_with_node(const std::function<void()>& open_executor) {
  const std::string seconds = unique_sleep();
  const pid_t node = fork();
  REQUIRE(node >= 0);
  if (node == 0) {
    open_executor();
    executor_->start(script("trap '' TERM; setsid sleep " + seconds + "; :"));
    std::this_thread::sleep_for(10min);
    _exit(1);
  }
  CHECK(eventually([&] { return processes_with(seconds) == 1; }));
  kill(node, SIGKILL);
  waitpid(node, nullptr, 0);
  CHECK(eventually([&] { return processes_with(seconds) == 0; }));
}

bool JobTrial::has_started(const ContractId& contract) {
  return record_of(contract).started;
}

std::string JobTrial::heard(const ContractId& contract, nodes::Stream stream) {
  return record_of(contract).printed[stream];
}

JobTrial::Record JobTrial::record_of(const ContractId& contract) {
  const std::scoped_lock lock(mutex_);
  return records_[contract];
}

}  // namespace gridmarket::testing
