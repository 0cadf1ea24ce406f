// Least squares, and what it predicts of a resource from its past responses.
#pragma once

#include <optional>

#include "market/values/fields.hpp"
#include "market/values/time.hpp"

namespace gridmarket {

/// Fits y = intercept + slope × x to points as they come, in constant space.
class LeastSquares {
 public:
  void add(double x, double y);

  bool empty() const { return count_ == 0; }
  /// Whether the points have more than one x. If not, the slope is 0.
  bool determined() const { return x_squares_ > 0; }
  double slope() const { return determined() ? products_ / x_squares_ : 0; }
  double intercept() const { return mean_y_ - slope() * mean_x_; }
  double mean_x() const { return mean_x_; }
  double mean_y() const { return mean_y_; }

  GRIDMARKET_FIELDS(count_, mean_x_, mean_y_, x_squares_, products_)

 private:
  double count_ = 0;
  double mean_x_ = 0;
  double mean_y_ = 0;
  /// Sums over deviations from the means, which stay accurate where raw sums would cancel.
  double x_squares_ = 0;
  double products_ = 0;
};

/// How long one resource has taken, from offer to result, for tasks of each length.
class ResponseHistory {
 public:
  void record(Duration length, Duration response);
  /// Nothing until a response has been recorded.
  std::optional<Duration> predict(Duration length) const;

  GRIDMARKET_FIELDS(line_)

 private:
  LeastSquares line_;
};

}  // namespace gridmarket
