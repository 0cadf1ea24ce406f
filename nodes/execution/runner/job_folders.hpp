// The folders that a sandbox's jobs can write to. Each job finds them empty.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "market/values/bytes.hpp"
#include "nodes/system/descriptor.hpp"

namespace gridmarket::nodes {

class JobFolders {
 public:
  /// The first holds the working folder, and the others are for temporary files.
  explicit JobFolders(std::span<char* const> folders);

  /// Readies the working folder `name`, and makes it this process's current one.
  void enter(const std::string& name, bool staged);
  /// Adds a link to the working folder, for the length of one job.
  void add_link(const std::string& name, const std::string& target);
  /// A folder that held nothing else can then serve the next job.
  void remove_links();
  /// The room that the job's files take now.
  Bytes measure();
  void clear();

 private:
  void unlock() const;

  Descriptor jobs_;
  std::vector<Descriptor> temporary_;
  std::string name_;
  Descriptor working_;
  std::vector<std::string> links_;
  /// The last measure found the working folder empty, and nothing else.
  bool untouched_ = false;
};

}  // namespace gridmarket::nodes
