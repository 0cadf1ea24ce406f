// All the processes below this one. It is their subreaper, so none can leave the tree.
#pragma once

#include <sched.h>

#include <cstdint>
#include <vector>

#include "market/bytes.hpp"

namespace gridmarket::nodes {

class ProcessTree {
 public:
  /// The tree as it is now.
  ProcessTree();

  std::int64_t threads() const;
  /// Memory that its processes share counts once.
  bool holds_more_than(Bytes memory) const;
  /// The room taken by files that it holds open but that have no name.
  Bytes unnamed_files() const;
  /// Moves back any thread that has left these processors.
  void confine(const cpu_set_t& processors) const;

  /// Whether it has any process, which is far quicker to learn than what they are.
  static bool remains();
  static void signal(int number);

 private:
  struct Member {
    pid_t pid = 0;
    pid_t parent = 0;
    std::int64_t threads = 0;
    std::int64_t resident = 0;
  };

  std::vector<Member> members_;
};

}  // namespace gridmarket::nodes
