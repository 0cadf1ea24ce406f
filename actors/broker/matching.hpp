// The `matching` slot: how closely each seller that could run a job suits it.
#pragma once

#include "actors/broker/file_holders.hpp"
#include "actors/broker/job.hpp"
#include "market/matching/regression.hpp"
#include "market/rules.hpp"

namespace gridmarket {

/// By seller, from 0 to 1.
struct Degrees {
  /// Empty where all suit fully.
  std::vector<double> graded;

  double operator[](std::size_t place) const { return graded.empty() ? 1 : graded[place]; }
};

class Matching {
 public:
  explicit Matching(const Rules& rules)
      : technique_(rules.matching),
        grades_(technique_ != "exact"),
        learns_(technique_ == "regression") {}

  /// Whether one seller that meets a requirement can suit better than another.
  bool grades() const { return grades_; }

  /// A seller that lacks some of the job's shared files suits a little less.
  Degrees degrees(const Job& job, const std::vector<const Listing*>& sellers) const;

  /// One of the job's tasks took `response` there, from its offer to its result.
  void learn(const Job& job, Party seller, Duration response);

  FileHolders file_holders;

 private:
  Degrees by_requirement(const Job& job, const std::vector<const Listing*>& sellers) const;

  std::string technique_;
  bool grades_;
  bool learns_;
  IdMap<Party, ResponseHistory> histories_;
};

}  // namespace gridmarket
