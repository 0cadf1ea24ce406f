// The files that go with a job, as the caller sees them.
#pragma once

#include "cli/trade/parts/job_options.hpp"
#include "nodes/system/temporary_folder.hpp"

namespace gridmarket::cli {

class JobInputs {
 public:
  /// Adds the inputs, the standard input and a relative program to `request`. What only this
  /// process can read, such as a pipe, is copied, and the copy lasts as long as this object.
  /// Throws InputError or Interrupted.
  JobInputs(const JobOptions& options, nodes::SubmitRequest& request);

 private:
  using Files = std::vector<nodes::InputFile>;

  /// Fills each item into these paths, and gives it the files of its own.
  void add_item_inputs(const std::vector<std::string>& inputs,
                       const std::optional<std::string>& standard_input,
                       nodes::SubmitRequest& request);
  std::filesystem::path name_in_job(const std::filesystem::path& given,
                                    std::string_view option) const;
  void add_trees(const JobOptions& options, nodes::SubmitRequest& request) const;
  void add_input(const std::filesystem::path& given, Files& files);
  void add_standard_input(const std::string& given, Files& files);
  void add(const std::filesystem::path& given, const std::filesystem::path& name, Files& files);
  void add_program(std::string& program);
  std::filesystem::path copy_of(const std::filesystem::path& given);

  Files& inputs_;
  bool keep_paths_;
  std::size_t copy_count_ = 0;
  std::optional<nodes::TemporaryFolder> copies_;
};

/// Prints advice if the command names a file that is here and that the job will not find.
void hint_at_unsent_file(const nodes::SubmitRequest& request);

}  // namespace gridmarket::cli
