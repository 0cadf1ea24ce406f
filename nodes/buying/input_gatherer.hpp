// Copies the outputs of a job's parents into a blob of inputs, when its broker asks for that.
#pragma once

#include <atomic>

#include "nodes/buying/collector.hpp"

namespace gridmarket::nodes {

/// It reads the outputs where they were delivered, and refuses any that have changed since.
class InputGatherer {
 public:
  InputGatherer(const NodeEnvironment& environment, JobBlobs& job_blobs, Collector& collector,
                TellRole tell)
      : environment_(environment),
        job_blobs_(job_blobs),
        collector_(collector),
        tell_(std::move(tell)) {}

  /// Takes each fact once it is committed.
  void observe(const Fact& fact);
  void close();

 private:
  struct ParentOutputs {
    JobId parent{};
    /// The folder that takes them, within the job's own.
    std::filesystem::path place;
    DeliveryRecord delivery;
  };

  void gather(JobId job) const;
  void add_outputs_of(JobId parent, std::vector<ParentOutputs>& all) const;
  void pack(BlobId blob, const std::vector<ParentOutputs>& all) const;

  const NodeEnvironment& environment_;
  JobBlobs& job_blobs_;
  Collector& collector_;
  TellRole tell_;
  std::atomic<bool> closing_ = false;
  TaskPool pool_{1};
};

}  // namespace gridmarket::nodes
