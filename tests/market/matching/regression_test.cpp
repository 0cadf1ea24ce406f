#include "market/matching/regression.hpp"

#include <doctest/doctest.h>

namespace gridmarket {

TEST_CASE("least squares gives the virtual laboratory paper's line through its Table 2") {
  LeastSquares line;
  double resources = 0;
  for (const double average : {135.67, 277.67, 450.33, 605.0, 850.67, 1058.33, 1217.67, 1424.67}) {
    resources += 200;
    line.add(average, resources);
  }
  CHECK(std::abs(line.intercept() - 102.614) < 0.0005);
  CHECK(std::abs(line.slope() - 1.060) < 0.0005);
}

TEST_CASE("a history predicts by proportion until it has a rising line") {
  ResponseHistory history;
  CHECK_FALSE(history.predict(10s));
  history.record(10s, 25s);
  CHECK(history.predict(20s) == 50s);
  history.record(30s, 65s);
  CHECK(history.predict(100s) == 205s);

  ResponseHistory falling;
  falling.record(10s, 50s);
  falling.record(30s, 30s);
  CHECK(falling.predict(100s) == 200s);
}

}  // namespace gridmarket
