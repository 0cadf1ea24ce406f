#include "market/matching/regression.hpp"

namespace gridmarket {

void LeastSquares::add(double x, double y) {
  const double deviation = x - mean_x_;
  ++count_;
  mean_x_ += deviation / count_;
  mean_y_ += (y - mean_y_) / count_;
  x_squares_ += deviation * (x - mean_x_);
  products_ += deviation * (y - mean_y_);
}

void ResponseHistory::record(Duration length, Duration response) {
  line_.add(to_seconds(length), to_seconds(response));
}

std::optional<Duration> ResponseHistory::predict(Duration length) const {
  if (line_.empty()) {
    return std::nullopt;
  }
  const double fitted = line_.intercept() + line_.slope() * to_seconds(length);
  if (line_.slope() > 0 && fitted > 0) {
    return from_seconds(fitted);
  }
  // A few noisy points can give a line on which more work is quicker, or takes no time.
  const double proportion = line_.mean_x() > 0 ? to_seconds(length) / line_.mean_x() : 1;
  return from_seconds(line_.mean_y() * proportion);
}

}  // namespace gridmarket
