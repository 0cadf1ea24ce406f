// A mean over seeds with its 95% confidence interval, by Student's t.
#pragma once

#include <vector>

namespace gridmarket::sims {

struct Estimate {
  double mean;
  /// Half the interval's width. It takes two values to have one.
  double margin;
};

/// Undefined values are left out.
Estimate estimate_mean(std::vector<double> values);

}  // namespace gridmarket::sims
