// The options that make a job an array.
#pragma once

#include "cli/trade/parts/job_options.hpp"

namespace gridmarket::cli {

struct ArrayOptions {
  std::vector<Option> options();
  /// Makes `request`, which came from `job`, an array if any option says so. Throws InputError.
  void apply(const JobOptions& job, nodes::SubmitRequest& request) const;

  std::optional<std::string> numbers;
  std::optional<std::string> each_line;
  std::optional<std::string> each_row;
  std::optional<std::string> placeholder;
  std::optional<std::string> max_running;
  std::optional<std::string> max_failures;
};

}  // namespace gridmarket::cli
