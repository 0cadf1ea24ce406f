#include "sims/study/design.hpp"

#include <doctest/doctest.h>

#include "market/input_error.hpp"

namespace gridmarket::sims {

TEST_CASE("varied values split only at commas outside brackets and quotes") {
  CHECK(Axis::parse("k=fixed, max(1, (load)) ,[1, 2],{a=1,b=2},\"x,(y\",load==1").values ==
        std::vector<std::string>{"fixed", "max(1, (load))", "[1, 2]", "{a=1,b=2}", "\"x,(y\"",
                                 "load==1"});
  for (const char* bad : {"k", "k=", "k=1,,2", "k=1,1", "k=max(1,2", "k='a"}) {
    CHECK_THROWS_AS(Axis::parse(bad), InputError);
  }
}

TEST_CASE("policies are compared at the same point of the sweep") {
  const Design design({Axis::parse("market.preset=a,b"), Axis::parse("load=2,0.5,1"),
                       Axis::parse("market.quotes=4,8")});
  CHECK(design.case_count() == 12);
  CHECK(design.name_of(9) == "market.preset=b, load=0.5, market.quotes=8");
  CHECK(design.policy_of(9) == "b, quotes=8");
  CHECK(design.point_of(9) == 0.5);
  CHECK(design.baseline_of(9) == 2);
  CHECK(design.curves().size() == 4);
  CHECK(design.curves()[3] == std::vector<std::size_t>{9, 11, 7});
  CHECK(Design({Axis::parse("load=1,2,3")}).baseline_of(2) == 0);
}

TEST_CASE("a design refuses a key varied twice, the seed, and too many cases") {
  CHECK_THROWS_AS(Design({Axis::parse("a=1,2"), Axis::parse("a=3")}), InputError);
  CHECK_THROWS_AS(Design({Axis::parse("seed=1,2")}), InputError);
  std::vector<Axis> axes(70);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    axes[axis] = {std::to_string(axis), {"1", "2"}};
  }
  CHECK_THROWS_AS(Design{axes}, InputError);
}

}  // namespace gridmarket::sims
