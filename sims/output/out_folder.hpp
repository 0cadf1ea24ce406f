// The folder that a command's results go to: whole files or none, and never over a user's own.
#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

namespace gridmarket::sims {

struct OutFile {
  std::string name;
  std::function<void(std::ostream&)> write;
};

/// A manifest in the folder records the version, the command and the files that it wrote. Only
/// those files are ever replaced, and only by the same command.
class OutFolder {
 public:
  /// Leaves nothing behind. Throws InputError if the folder cannot be written, or if one of
  /// `files` would replace one of `inputs` or a file that is not an earlier result.
  OutFolder(std::filesystem::path path, std::string command, std::vector<OutFile> files,
            const std::vector<std::filesystem::path>& inputs);

  const std::filesystem::path& path() const { return path_; }

  /// Writes the files aside, at the same time, and moves them in once all are whole.
  void publish() const;

 private:
  std::vector<std::string> earlier_results() const;
  OutFile manifest() const;

  std::filesystem::path path_;
  std::string command_;
  std::vector<OutFile> files_;
};

/// "gridmarket 1.2.3"
std::string program_version();

}  // namespace gridmarket::sims
