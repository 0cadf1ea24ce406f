#include "sims/study/estimate.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

#include "sims/output/sample.hpp"

namespace gridmarket::sims {

Estimate estimate_mean(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.size() < 2) {
    return {mean_of(values), kUndefined};
  }
  const auto count = static_cast<double>(values.size());
  const double t = quantile(boost::math::students_t(count - 1), 0.975);
  return {mean_of(values), t * std::sqrt(boost::math::statistics::sample_variance(values) / count)};
}

}  // namespace gridmarket::sims
