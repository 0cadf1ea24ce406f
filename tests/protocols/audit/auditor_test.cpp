// The auditor on a history as nodes' journals keep it: the last state of each task and account.
#include "protocols/audit/auditor.hpp"

#include <doctest/doctest.h>

namespace gridmarket::testing {
namespace {

/// One task that ran for 10 s at a price of 2.
struct Journals {
  static constexpr Party kBuyer{1};
  static constexpr Party kSeller{2};
  static constexpr Money kCost{20'000};

  Submission job{.job = JobId{1}};
  TaskChanged task{.attempt = {{job.job}, 1},
                   .state = TaskState::kDone,
                   .outcome = Outcome::kOnTime,
                   .seller = kSeller,
                   .cores = 1,
                   .price = Price::from_credits(2),
                   .cost = kCost,
                   .execution = {.ending = Ending::kSucceeded, .ran = 10s}};
  Paid paid{kBuyer, kSeller, kCost, task.attempt.task};
  Payable payable{kSeller, kCost};
  std::vector<Fact> sellers{paid, Receivable{kBuyer, kCost}};

  void audit() const {
    Auditor auditor;
    for (const Fact& fact : sellers) {
      auditor.note(kSeller, fact);
    }
    for (const Fact& fact :
         std::vector<Fact>{Submitted{job}, task, JobEnded{job.job}, paid, payable}) {
      auditor.note(kBuyer, fact);
    }
    auditor.check_end();
  }

  void check_broken(const char* breach) const {
    CHECK_THROWS_WITH_AS(audit(), doctest::Contains(breach), BrokenPromise);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Journals, "the audit passes a task that was run and paid for once") {
  CHECK_NOTHROW(audit());
}

TEST_CASE_FIXTURE(Journals, "the audit finds what is wrong in a journal") {
  SUBCASE("books") {
    sellers.clear();
    check_broken("the two books differ");
  }
  SUBCASE("hold") {
    payable.held = Money{1};
    check_broken("never released");
  }
  SUBCASE("budget") {
    job.budget = kCost - Money{1};
    check_broken("more than its budget");
  }
  SUBCASE("bid") {
    job.demand.bid = Price::from_credits(1);
    check_broken("above its bid");
  }
  SUBCASE("bill") {
    task.execution.ran = 9s;
    check_broken("more than its price and time");
  }
  SUBCASE("lost item") {
    job.count = 2;
    check_broken("before its tasks");
  }
  SUBCASE("contract") {
    sellers.emplace_back(ContractOpened{{kBuyer, {{job.job}, 7}}});
    check_broken("never closed");
  }
}

}  // namespace gridmarket::testing
