#include "nodes/execution/slurm/slurm_output.hpp"

#include <doctest/doctest.h>

namespace gridmarket::testing {

TEST_CASE("a partition is the sum of its machines in service") {
  const nodes::SlurmPartition partition = nodes::read_partition(
      "gpu|up|infinite|0/64/0/64|1\n"
      "batch*|up|2-03:00:00|4/12/0/16|1000\n"
      "batch*|up|2-03:00:00|0/0/128/128|9000\n"
      "batch*|up|2-03:00:00|8/0/24/32|2000\n",
      "");
  CHECK(partition.name == "batch");
  CHECK(partition.cores == 24);
  CHECK(partition.busy_cores == 12);
  CHECK(partition.widest == 16);
  CHECK(partition.memory.count == std::int64_t{3000} << 20);
  CHECK(partition.longest == 51h);

  const nodes::SlurmPartition bare = nodes::read_partition("gpu|up|infinite|0/64/0/64|1\n", "gpu");
  CHECK(bare.memory.count == 0);
  CHECK(bare.longest == kForever);
}

TEST_CASE("an allocation is awaited only while other jobs are what keeps it waiting") {
  const auto will_start = [](const std::string& state, const std::string& reason) {
    return nodes::read_queue("7|" + state + "|10:00|1 1|" + reason + "\n").at(0).will_start();
  };
  for (const char* reason : {"None", "Priority", "Resources", "QOSMaxJobsPerUserLimit",
                             // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one long reason
                             "Nodes required for job are DOWN, DRAINED or reserved for jobs in "
                             "higher priority partitions"}) {
    CHECK(will_start("PENDING", reason));
  }
  for (const char* reason : {"PartitionTimeLimit", "InvalidAccount", "launch failed requeued held",
                             "QOSMaxWallDurationPerJobLimit", "QOSMinCpuNotSatisfied", "QOSMinGRES",
                             "MaxMemPerLimit", "JobHoldMaxRequeue"}) {
    CHECK_FALSE(will_start("PENDING", reason));
  }
  CHECK(will_start("CONFIGURING", "None"));
  CHECK_FALSE(will_start("BOOT_FAIL", "None"));
}

}  // namespace gridmarket::testing
