// An executor under test, with a record of its events.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "nodes/execution/local_executor.hpp"
#include "support/grid/sandbox.hpp"
#include "support/scratch.hpp"

namespace gridmarket::testing {

class JobTrial {
 public:
  JobTrial();

  nodes::JobEvents events();
  /// Makes a local executor from `settings`.
  JobTrial& open(int cores = 2);
  void adopt(std::unique_ptr<nodes::Executor> executor) { executor_ = std::move(executor); }
  nodes::Executor& executor() { return *executor_; }

  /// The next item of one buyer's array.
  nodes::Job job(std::vector<std::string> command);
  nodes::Job script(const std::string& text) { return job({"sh", "-c", text}); }

  nodes::JobEnd run(const nodes::Job& job);
  /// Starts a job, and waits for the first thing that it prints.
  void start_and_hear(nodes::Job job);
  nodes::JobEnd await_end(const ContractId& contract);
  /// Opens an executor in a child process, and kills that while a job runs.
  void check_job_dies_with_node(const std::function<void()>& open_executor);
  bool has_started(const ContractId& contract);
  std::string heard(const ContractId& contract, nodes::Stream stream = nodes::Stream::out);

  Scratch folder;
  nodes::SandboxSettings settings;

 private:
  struct Record {
    bool started = false;
    std::map<nodes::Stream, std::string> printed;
    std::vector<nodes::JobEnd> ends;
  };

  Record record_of(const ContractId& contract);

  std::mutex mutex_;
  std::map<ContractId, Record> records_;
  std::uint32_t items_ = 0;
  std::unique_ptr<nodes::Executor> executor_;
};

}  // namespace gridmarket::testing
