#include "market/values/id_table.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <map>

namespace gridmarket::testing {
namespace {

TEST_CASE("a table holds what an ordered map does, through any insertions and removals") {
  CHECK(rc::check([](const std::vector<std::pair<std::uint8_t, bool>>& steps) {
    IdTable<Party, int, 1> table;
    std::map<Party, int> model;
    for (const auto& [number, adds] : steps) {
      const Party party{number % 40 + 1U};
      if (adds) {
        RC_ASSERT(++table[party] == ++model[party]);
      } else {
        RC_ASSERT(table.take(party) == model[party]);
        model.erase(party);
      }
      for (const auto& [known, count] : model) {
        RC_ASSERT(table.of(known) == count);
      }
      RC_ASSERT(table.size() == model.size());
      RC_ASSERT(std::cmp_equal(std::ranges::distance(table.entries()), model.size()));
    }
  }));
}

TEST_CASE("the zero ID is never found, and cannot be entered") {
  IdTable<JobId, int> table;
  table[JobId{1}] = 7;
  CHECK(table.find(JobId{}) == nullptr);
  CHECK(table.take(JobId{}) == 0);
  CHECK_THROWS_AS(table[JobId{}], std::logic_error);
  CHECK(table.size() == 1);
}

}  // namespace
}  // namespace gridmarket::testing
