#include "market/matching/matchmaker.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "market/input_error.hpp"
#include "support/described.hpp"
#include "support/random_grid.hpp"

namespace gridmarket {
namespace {

MatchRequest wanting(std::string_view requirement, std::string_view preferences = "") {
  return {Requirement::parse(requirement), parse_preferences(preferences)};
}

/// "RESOURCE#RANK=SCORE" for each match, or the reason that there is none.
std::string outline(const MatchResult& result) {
  if (const auto* failure = std::get_if<NoMatchFound>(&result)) {
    return failure->reason;
  }
  std::vector<std::string> parts;
  for (const Match& match : std::get<std::vector<Match>>(result)) {
    parts.push_back(fmt::format("{}#{}={:.3g}", match.resource, match.rank, match.score));
  }
  return fmt::to_string(fmt::join(parts, " "));
}

struct FourMachines {
  std::vector<Attributes> machines{
      testing::described({{"os", "linux"}, {"memory", "2GB"}, {"clock", "1GHz"}, {"disk", "5GB"}}),
      testing::described({{"os", "linux"}, {"memory", "10GB"}, {"clock", "3GHz"}, {"disk", "1GB"}}),
      testing::described({{"os", "aix"}, {"memory", "6GB"}, {"clock", "2GHz"}, {"disk", "3GB"}}),
      testing::described({{"os", "aix"}, {"memory", "4GB"}, {"clock", "3GHz"}, {"disk", "1GB"}})};
  AttributeTable table{machines};

  std::string by(std::string_view technique, const MatchRequest& request) const {
    return outline(Matchmaker(table, technique).match(request));
  }
};

}  // namespace

TEST_CASE_FIXTURE(FourMachines, "preferences rank, densely, only what meets the requirement") {
  CHECK(by("exact", wanting("", "memory >= 4GB weight 3, os == linux")) ==
        "1#1=1 2#2=0.75 3#2=0.75 0#3=0.25");
  CHECK(by("exact", wanting("os == aix", "os == linux and max memory")) == "2#1=0.25 3#2=0.125");
  CHECK(by("exact", wanting("", "min clock")) == "0#1=1 2#2=0.5 1#3=0 3#3=0");
}

TEST_CASE_FIXTURE(FourMachines, "the least degree and the limit cut the list") {
  MatchRequest request = wanting("os == aix", "max memory");
  request.limit = 1;
  CHECK(by("exact", request) == "2#1=0.5");
  request.least_degree = 0.5;
  request.limit = 9;
  CHECK(by("exact", request) == "2#1=0.5");
  request.least_degree = 0.6;
  CHECK(by("exact", request) == "the best matching degree is 0.500, under 0.6");
}

TEST_CASE_FIXTURE(FourMachines, "no match names the clause to blame") {
  const auto result = Matchmaker(table, "exact").match(wanting("os == aix and memory > 8GB"));
  CHECK(std::get<NoMatchFound>(result).blame == "memory > 8GB");
}

TEST_CASE_FIXTURE(FourMachines, "assignment credits a near miss, and else takes the tightest fit") {
  CHECK(by("assignment", wanting("", "memory >= 8GB")) == "1#1=1 2#2=0.75 3#3=0.5 0#4=0.25");
  CHECK(by("assignment", wanting("", "memory == 5..7GB")) == "2#1=1 3#2=0.875 0#3=0.625 1#3=0.625");
  CHECK(by("assignment", wanting("memory >= 4GB")) == "3#1=1 2#2=0.75 1#3=0.25");
}

TEST_CASE_FIXTURE(FourMachines, "correlation is Pearson's r between scaled profiles") {
  // The request is (1, 1, 0), and machine 3 is (¼, 1, 0): r = (5/12) ÷ √(2/3 × 13/24).
  CHECK(by("correlation", wanting("", "max memory, clock >= 3GHz, min disk")) ==
        "1#1=1 3#2=0.693 2#3=0 0#4=-1");
  CHECK(by("correlation", wanting("", "memory >= 8GB")) ==
        by("assignment", wanting("", "memory >= 8GB")));
}

TEST_CASE_FIXTURE(FourMachines, "regression believes a history over a stated speed") {
  std::vector<ResponseHistory> histories(2);
  histories[1].record(10s, 30s);
  histories[1].record(20s, 50s);
  CHECK(outline(Matchmaker(table, "regression", {}, histories).match({})) ==
        "3#1=20 2#2=30 0#3=60 1#4=130");
}

TEST_CASE_FIXTURE(FourMachines, "a batch serves a request that matching in turn would starve") {
  const std::vector requests{wanting("", "max memory"), wanting("memory >= 8GB")};
  const Matchmaker matchmaker(table, "exact");
  const auto together = matchmaker.match_together(requests);
  CHECK(outline(together[0]) == "2#2=0.5");
  CHECK(outline(together[1]) == "1#1=1");
  const auto in_turn = matchmaker.match_in_turn(requests);
  CHECK(outline(in_turn[0]) == "1#1=1");
  CHECK(outline(in_turn[1]) == "every resource that matches went to another request");
}

TEST_CASE_FIXTURE(FourMachines, "senseless requests and techniques are refused") {
  CHECK_THROWS_AS(wanting("", "max os").check_against(table.resources()), InputError);
  CHECK_THROWS_AS(wanting("", "max memroy").check_against(table.resources()), InputError);
  CHECK_THROWS_AS(wanting("", "max memory weight 0"), InputError);
  CHECK_THROWS_AS(Matchmaker(table, "corelation"), InputError);
  const std::vector<MatchRequest> crowd(kLargestMatchBatch + 1);
  CHECK_THROWS_AS(Matchmaker(table, "exact").match_together(crowd), InputError);
}

TEST_CASE("every technique lists just the resources that meet the requirement, best first") {
  const std::vector<Attributes> grid = testing::random_grid(40, 1);
  const AttributeTable table(grid);
  CHECK(rc::check([&] {
    Random random = random_stream(*rc::gen::arbitrary<unsigned>(), 0);
    MatchRequest request = wanting(testing::random_condition(random, 2));
    request.preferences = parse_preferences(testing::random_condition(random, 0) + ", min disk");
    const auto technique = *rc::gen::element<std::string>("exact", "assignment", "correlation",
                                                          "regression", "weighted");
    const MatchResult result = Matchmaker(table, technique).match(request);
    std::vector<bool> listed(grid.size());
    if (const auto* matches = std::get_if<std::vector<Match>>(&result)) {
      RC_ASSERT(std::ranges::is_sorted(*matches, std::greater{}, &Match::degree));
      for (const Match& match : *matches) {
        listed[match.resource] = true;
      }
    }
    for (std::size_t i = 0; i < grid.size(); ++i) {
      RC_ASSERT(bool{listed[i]} == request.requirement.met_by(grid[i]));
    }
  }));
}

}  // namespace gridmarket
