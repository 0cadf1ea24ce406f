#include "nodes/journal/journal.hpp"

#include <doctest/doctest.h>

#include "market/input_error.hpp"
#include "nodes/journal/database.hpp"
#include "nodes/journal/records.hpp"
#include "support/scratch.hpp"

namespace gridmarket::nodes {
namespace {

struct JournalTrial {
  void write(std::vector<Fact> facts, std::vector<Envelope> mail = {}) {
    journal.append(now += 1s, facts, mail);
    journal.flush();
  }

  void submit(JobId job, std::uint32_t count, std::vector<Envelope> mail = {}) {
    journal.attach(job, "/origin");
    write({Submitted{{.job = job, .count = count}}}, std::move(mail));
  }

  testing::Scratch folder;
  Records records{folder / "journal.db", true};
  Time now;
  std::atomic<bool> stored_when_mailed = false;
  Journal journal{folder / "journal.db",
                  {.committed = [](const std::vector<DatedFact>& /*facts*/) {},
                   .send =
                       [this](const std::vector<Envelope>& mail) {
                         if (!mail.empty()) {
                           stored_when_mailed = records.job(JobId{1}).has_value();
                         }
                       }}};
};

}  // namespace

TEST_CASE_FIXTURE(JournalTrial, "mail leaves only once its facts can be read back") {
  submit(JobId{1}, 1, {Envelope{}});
  CHECK(stored_when_mailed);
}

TEST_CASE_FIXTURE(JournalTrial, "a task keeps its latest state and every step towards it") {
  submit(JobId{1}, 10);
  const auto change = [](TaskState state) {
    return TaskChanged{.attempt = {{JobId{1}, 0}, 1}, .state = state, .seller = Party{256}};
  };
  write({change(TaskState::kScheduled), change(TaskState::kSubmitted)});
  write({change(TaskState::kDone),
         TaskChanged{.attempt = {{JobId{1}, 4}}, .count = 6, .state = TaskState::kAborted}});

  const StoredTask task = records.task({JobId{1}, 0}).value();
  CHECK(task.latest.state == TaskState::kDone);
  REQUIRE(task.history.size() == 3);
  CHECK(task.history[1].state == TaskState::kSubmitted);
  CHECK(task.history[2].time == Time{3s});
  CHECK(!records.task({JobId{1}, 3}));
  CHECK(records.task({JobId{1}, 9})->latest.state == TaskState::kAborted);
  const Tally tally = records.tally(records.job(JobId{1})->submission);
  CHECK(std::tuple(tally.done, tally.waiting, tally.aborted) == std::tuple(1U, 3U, 6U));
}

TEST_CASE_FIXTURE(JournalTrial, "only open jobs, open contracts and the latest accounts replay") {
  submit(JobId{1}, 1);
  submit(JobId{2}, 1);
  const ContractId open{Party{5}};
  const ContractId closed{Party{6}};
  write({ContractOpened{open}, ContractOpened{closed}, Payable{Party{5}, {10}}});
  write(
      {ContractEnded{closed}, ContractClosed{closed}, Payable{Party{5}, {30}}, JobEnded{JobId{2}}});

  std::vector<Fact> facts;
  records.replay_jobs([&](const Fact& fact) { facts.push_back(fact); });
  REQUIRE(facts.size() == 1);
  CHECK(std::get<Submitted>(facts[0]).submission.job == JobId{1});
  facts = records.standing();
  REQUIRE(facts.size() == 2);
  CHECK(std::get<Payable>(facts[0]).total == Money{30});
  CHECK(std::get<ContractOpened>(facts[1]).contract == open);

  records.forget_job(JobId{2});
  CHECK(records.last_job() == JobId{2});
}

TEST_CASE_FIXTURE(JournalTrial, "a journal of another version is refused") {
  connect_to_journal(folder / "journal.db").exec("PRAGMA user_version = 999");
  CHECK_THROWS_AS(Records(folder / "journal.db", false), InputError);
}

}  // namespace gridmarket::nodes
