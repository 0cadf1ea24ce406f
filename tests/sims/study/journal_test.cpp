#include "sims/study/journal.hpp"

#include <doctest/doctest.h>

#include "support/scratch.hpp"

namespace gridmarket::sims {
namespace {

RunOutcome journalled_run(std::size_t repeat) {
  return {.id = {1, repeat}, .summary = {1.0 / 3, kUndefined}, .history = {{1}, {2}, {3}}};
}

std::string journal_of_runs(std::size_t count) {
  const testing::Scratch folder;
  StudyJournal journal(folder.path(), 7);
  for (std::size_t repeat = 0; repeat < count; ++repeat) {
    journal.add(journalled_run(repeat));
  }
  return testing::read_file(folder / "runs.journal");
}

}  // namespace

TEST_CASE("a journal cut at any byte keeps its whole runs, and goes on from there") {
  const std::string whole = journal_of_runs(2);
  const std::size_t one_run = journal_of_runs(1).size();
  const testing::Scratch folder;
  for (std::size_t size = 0; size < whole.size(); ++size) {
    folder.write("runs.journal", whole.substr(0, size));
    StudyJournal journal(folder.path(), 7);
    REQUIRE(journal.earlier().size() == (size < one_run ? 0 : 1));
    for (std::size_t repeat = journal.earlier().size(); repeat < 2; ++repeat) {
      journal.add(journalled_run(repeat));
    }
    CHECK(testing::read_file(folder / "runs.journal") == whole);
  }
}

TEST_CASE("a journal gives back its runs exactly, and drops a damaged one") {
  std::string bytes = journal_of_runs(2);
  bytes[bytes.size() - 8] ^= 1;
  const testing::Scratch folder;
  folder.write("runs.journal", bytes);
  const StudyJournal journal(folder.path(), 7);
  REQUIRE(journal.earlier().size() == 1);
  CHECK(journal.earlier()[0].summary[0] == 1.0 / 3);
  CHECK(std::isnan(journal.earlier()[0].summary[1]));
  CHECK(journal.earlier()[0].history.load == std::vector{3.0});
}

TEST_CASE("a journal serves one study, and one process at a time") {
  const testing::Scratch folder;
  auto first = std::make_unique<StudyJournal>(folder.path(), 7);
  CHECK_THROWS_WITH(StudyJournal(folder.path(), 7), doctest::Contains("running"));
  first.reset();
  CHECK_THROWS_WITH(StudyJournal(folder.path(), 8), doctest::Contains("other settings"));
}

}  // namespace gridmarket::sims
