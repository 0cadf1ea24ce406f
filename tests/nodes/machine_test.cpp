#include "nodes/machine.hpp"

#include <doctest/doctest.h>

#include "support/process.hpp"

namespace gridmarket::testing {

TEST_CASE("a machine offers no more than its cgroups allow") {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal:  8388608 kB\nMemAvailable:  2097152 kB\n");
  root.write("proc/cpuinfo", "vendor_id\t: AuthenticAMD\ncpu MHz\t\t: 2450.000\n");
  root.write("proc/self/cgroup", "3:memory:/old\n2:cpu,cpuacct:/old\n0::/slice/unit\n");
  root.write("sys/fs/cgroup/slice/unit/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/slice/unit/memory.max", "max\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  nodes::Machine machine = nodes::this_machine(root.path(), root.path());
  CHECK(machine.cores == std::stoi(Process({"nproc"}).wait().out));
  CHECK(machine.memory.count == std::int64_t{8} << 30);
  CHECK(machine.vendor == "amd");
  CHECK(machine.gigahertz == doctest::Approx(2.45));
  CHECK(machine.system == "linux");

  SUBCASE("version 2, from above") {
    root.write("sys/fs/cgroup/slice/cpu.max", "150000 100000\n");
    root.write("sys/fs/cgroup/slice/memory.max", "1073741824\n");
  }
  SUBCASE("version 1") {
    root.write("sys/fs/cgroup/cpu/old/cpu.cfs_quota_us", "50000\n");
    root.write("sys/fs/cgroup/cpu/old/cpu.cfs_period_us", "100000\n");
    root.write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "1073741824\n");
  }
  machine = nodes::this_machine(root.path(), root.path());
  CHECK(machine.cores == 1);
  CHECK(machine.memory.count == 1 << 30);
}

TEST_CASE("processor use is the mean since the last reading") {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal:  8000 kB\nMemFree: 1 kB\nMemAvailable:  2000 kB\n");
  root.write("proc/stat", "cpu  10 0 10 70 10 0 0 0 0 0\n");
  nodes::UseMeter meter(root.path(), root.path());
  CHECK(meter.read().processor == doctest::Approx(0.2));
  root.write("proc/stat", "cpu  90 0 20 80 10 0 0 0 0 0\n");
  CHECK(meter.read().processor == doctest::Approx(0.9));
  CHECK(meter.read().processor == doctest::Approx(0.9));
  CHECK(meter.read().memory == doctest::Approx(0.75));
}

}  // namespace gridmarket::testing
