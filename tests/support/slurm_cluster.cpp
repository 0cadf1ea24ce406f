#include "support/slurm_cluster.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <iterator>
#include <sstream>

#include "support/eventually.hpp"

namespace gridmarket::testing {
namespace {

constexpr const char* kSlurmConfiguration = R"(
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={machine_port}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
MessageTimeout=4
KillWait=2
ReturnToService=2
NodeName=one NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=8192
PartitionName=main Nodes=one Default=YES
PartitionName=short Nodes=one MaxTime=4
PartitionName=urgent Nodes=one PriorityTier=2
)";

/// Two ports of loopback that were free just now.
std::array<int, 2> free_slurm_ports() {
  std::array<int, 2> sockets{};
  std::array<int, 2> ports{};
  for (std::size_t each = 0; each < ports.size(); ++each) {
    sockets[each] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (bind(sockets[each], reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        getsockname(sockets[each], reinterpret_cast<sockaddr*>(&address), &size) != 0) {
      throw std::system_error(errno, std::generic_category(), "finding a free port");
    }
    ports[each] = ntohs(address.sin_port);
  }
  std::ranges::for_each(sockets, close);
  return ports;
}

void end_daemon(std::optional<Process>& daemon) {
  if (daemon) {
    daemon->signal(SIGTERM);
    daemon->wait();
    daemon.reset();
  }
}

}  // namespace

bool slurm_installed() {
  return std::getenv("CI") != nullptr || (std::filesystem::exists("/usr/sbin/slurmctld") &&
                                          std::filesystem::exists("/usr/sbin/slurmd"));
}

SlurmCluster::SlurmCluster() {
  const std::string folder = folder_.path();
  permissions(folder_.path(), static_cast<std::filesystem::perms>(0755));
  ask({"/usr/sbin/mungekey", "--create", "--keyfile=" + folder + "/munge.key"});
  munge_.emplace(std::vector<std::string>{
      "/usr/sbin/munged", "--foreground", "--key-file=" + folder + "/munge.key",
      "--socket=" + folder + "/munge.socket", "--pid-file=" + folder + "/munge.pid",
      "--seed-file=" + folder + "/munge.seed"});
  if (!eventually([&] { return exists(folder_ / "munge.pid"); })) {
    throw std::runtime_error("munged did not start: " + munge_->err());
  }

  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string host(name.data(), std::strcspn(name.data(), "."));
  const auto [controller_port, machine_port] = free_slurm_ports();
  folder_.write("slurm.conf",
                fmt::format(kSlurmConfiguration, fmt::arg("host", host), fmt::arg("folder", folder),
                            fmt::arg("user", getpwuid(geteuid())->pw_name),
                            fmt::arg("controller_port", controller_port),
                            fmt::arg("machine_port", machine_port)));
  // No cgroup is used, but the plugin for version 2 would ask systemd for one all the same.
  folder_.write("cgroup.conf", "CgroupPlugin=cgroup/v1\n");
  create_directory(folder_ / "spool");
  setenv("SLURM_CONF", (folder_ / "slurm.conf").c_str(), 1);

  controller_.emplace(std::vector<std::string>{"/usr/sbin/slurmctld", "-D"});
  machine_.emplace(std::vector<std::string>{"/usr/sbin/slurmd", "-D", "-N", "one"});
  if (!eventually(
          [] { return Process({"sinfo", "-hN", "-pmain", "-o%T"}).wait().out == "idle\n"; })) {
    throw std::runtime_error("Slurm did not start: " + controller_->err() + machine_->err());
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): a cluster left running must end the tests
SlurmCluster::~SlurmCluster() {
  // A job's processes are not the daemons' children, and would outlive them.
  start_controller();
  Process({"scancel", "--me"}).wait();
  eventually([] { return Process({"squeue", "--noheader"}).wait().out.empty(); });
  end_daemon(machine_);
  end_daemon(controller_);
  end_daemon(munge_);
  unsetenv("SLURM_CONF");
}

std::string SlurmCluster::ask(const std::vector<std::string>& command) {
  const Exit exit = Process(command, "/").wait();
  if (exit.code != 0) {
    throw std::runtime_error(command.front() + " failed: " + exit.out + exit.err);
  }
  return exit.out;
}

std::vector<std::string> SlurmCluster::jobs(const std::string& states) {
  std::istringstream numbers(
      ask({"squeue", "--noheader", "--sort=i", "--format=%i", "--states=" + states}));
  return {std::istream_iterator<std::string>(numbers), {}};
}

void SlurmCluster::stop_controller() {
  end_daemon(controller_);
}

void SlurmCluster::start_controller() {
  if (!controller_) {
    controller_.emplace(std::vector<std::string>{"/usr/sbin/slurmctld", "-D"});
    eventually([] { return Process({"sinfo"}).wait().code == 0; });
  }
}

}  // namespace gridmarket::testing
