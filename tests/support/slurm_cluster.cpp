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
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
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
{site}
PartitionName=main Nodes=ALL Default=YES
PartitionName=short Nodes=ALL MaxTime=4
PartitionName=hidden Nodes=ALL Hidden=YES
PartitionName=urgent Nodes=ALL PriorityTier=2
)";

constexpr const char* kAccountingConfiguration = R"(
AuthInfo=socket={folder}/munge.socket
DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort={port}
CommunicationParameters=NoInAddrAny
SlurmUser={user}
PidFile={folder}/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort={database_port}
)";

/// Its third argument is the node's folder. The checkout may be closed to that user, so it runs a
/// copy of gridmarket.
constexpr const char* kOrdinaryUserScript = R"sh(#!/bin/sh
export PATH={folder}/bin:/usr/bin:/bin
[ "$(id -u)" = 0 ] || exec {folder}/gridmarket "$@"
export HOME="$(dirname "$3")"
if [ -O "$HOME" ]; then chown -R nobody "$HOME"; fi
exec setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups {folder}/gridmarket "$@"
)sh";

constexpr auto kOpenToAll = static_cast<std::filesystem::perms>(0755);

/// Ports of loopback that were free just now.
std::vector<int> free_slurm_ports(std::size_t count) {
  std::vector<int> sockets(count);
  std::vector<int> ports;
  for (int& each : sockets) {
    each = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (bind(each, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        getsockname(each, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
      throw std::system_error(errno, std::generic_category(), "finding a free port");
    }
    ports.push_back(ntohs(address.sin_port));
  }
  std::ranges::for_each(sockets, close);
  return ports;
}

void end_daemon(Process& daemon) {
  daemon.signal(SIGTERM);
  daemon.wait();
}

template <class Condition>
void await_daemon(const Process& daemon, const Condition& is_ready) {
  if (!eventually(is_ready)) {
    throw std::runtime_error("a daemon of the test's Slurm did not start: " + daemon.err());
  }
}

std::string own_user_name() {
  return getpwuid(geteuid())->pw_name;
}

bool or_say_why(bool can_run, const char* why_not) {
  if (!can_run) {
    fmt::print(stderr, "Skipping {}\n", why_not);
  }
  return can_run;
}

}  // namespace

bool slurm_installed() {
  static const bool installed = or_say_why(
      std::getenv("CI") != nullptr ||
          std::ranges::all_of(
              std::array{"slurmctld", "slurmd", "slurmdbd", "mariadbd"},
              [](const char* name) { return exists(std::filesystem::path("/usr/sbin") / name); }),
      "Slurm's tests: run scripts/setup test");
  return installed;
}

bool slurm_can_hide() {
  static const bool can =
      or_say_why(geteuid() == 0, "the tests of what Slurm hides: they need root");
  return can;
}

SlurmCluster::SlurmCluster(const SlurmSite& site) {
  const std::string folder = folder_.path();
  permissions(folder_.path(), kOpenToAll);
  permissions(folder_.write("calls", ""), static_cast<std::filesystem::perms>(0666));
  ask({"/usr/sbin/mungekey", "--create", "--keyfile=" + folder + "/munge.key"});
  await_daemon(daemons_.emplace_front(std::vector<std::string>{
                   "/usr/sbin/munged", "--foreground", "--key-file=" + folder + "/munge.key",
                   "--socket=" + folder + "/munge.socket", "--pid-file=" + folder + "/munge.pid",
                   "--seed-file=" + folder + "/munge.seed"}),
               [&] { return exists(folder_ / "munge.pid"); });

  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string host(name.data(), std::strcspn(name.data(), "."));
  const std::vector<int> ports = free_slurm_ports(3 + site.machines.size());
  std::string lines;
  for (std::size_t each = 0; each < site.machines.size(); ++each) {
    lines += fmt::format("NodeName=n{} NodeHostname={} NodeAddr=127.0.0.1 Port={} {}\n", each, host,
                         ports[3 + each], site.machines[each]);
    create_directory(folder_ / fmt::format("spool-n{}", each));
  }
  if (!site.job_submit.empty()) {
    lines += "JobSubmitPlugins=lua\n";
    folder_.write("job_submit.lua",
                  "function slurm_job_modify() return slurm.SUCCESS end\n"
                  "function slurm_job_submit(job)\n" +
                      site.job_submit + "\nreturn slurm.SUCCESS end\n");
  }
  setenv("SLURM_CONF", (folder_ / "slurm.conf").c_str(), 1);
  lines += site.accounting ? start_accounting(ports[1], ports[2]) : "";
  folder_.write(
      "slurm.conf",
      fmt::format(kSlurmConfiguration, fmt::arg("host", host), fmt::arg("folder", folder),
                  fmt::arg("user", own_user_name()), fmt::arg("controller_port", ports[0]),
                  fmt::arg("site", lines + site.configuration)));
  if (!site.gres.empty()) {
    folder_.write("gres.conf", site.gres);
  }
  // No cgroup is used, but the plugin for version 2 would ask systemd for one all the same.
  folder_.write("cgroup.conf", "CgroupPlugin=cgroup/v1\n");
  if (site.accounting) {
    await_daemon(daemons_.front(),
                 [] { return Process({"sacctmgr", "show", "cluster"}).wait().code == 0; });
    ask({"sacctmgr", "--immediate", "add", "cluster", "test"});
    ask({"sacctmgr", "--immediate", "add", "account", "lab"});
    ask({"sacctmgr", "--immediate", "add", "user", user(), "Account=lab"});
  }

  controller_.emplace(std::vector<std::string>{"/usr/sbin/slurmctld", "-D"});
  std::string all_idle;
  for (std::size_t each = 0; each < site.machines.size(); ++each) {
    daemons_.emplace_front(
        std::vector<std::string>{"/usr/sbin/slurmd", "-D", "-N", fmt::format("n{}", each)});
    all_idle += "idle\n";
  }
  await_daemon(*controller_,
               [&] { return Process({"sinfo", "-hN", "-pmain", "-o%T"}).wait().out == all_idle; });
}

std::string SlurmCluster::start_accounting(int database_port, int port) {
  const std::string folder = folder_.path();
  create_directory(folder_ / "database");
  std::vector<std::string> database{
      "/usr/sbin/mariadbd",        "--no-defaults",
      "--user=" + own_user_name(), "--datadir=" + folder + "/database",
      "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0",
      "--debug-no-sync",           "--bootstrap"};
  const Exit made = Process(database, "/",
                            "CREATE DATABASE IF NOT EXISTS mysql;\nUSE mysql;\n" +
                                read_file("/usr/share/mysql/mysql_system_tables.sql"))
                        .wait();
  if (made.code != 0) {
    throw std::runtime_error("making Slurm's database: " + made.err);
  }
  database.back() = "--skip-grant-tables";
  database.insert(database.end(),
                  {"--socket=" + folder + "/database.socket", "--bind-address=127.0.0.1",
                   fmt::format("--port={}", database_port)});
  const Process& server = daemons_.emplace_front(database);
  await_daemon(server, [&] { return server.err().find("ready for") != std::string::npos; });
  permissions(folder_.write("slurmdbd.conf",
                            fmt::format(kAccountingConfiguration, fmt::arg("folder", folder),
                                        fmt::arg("user", own_user_name()), fmt::arg("port", port),
                                        fmt::arg("database_port", database_port))),
              static_cast<std::filesystem::perms>(0600));
  daemons_.emplace_front(std::vector<std::string>{"/usr/sbin/slurmdbd", "-D"});
  return fmt::format(
      "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageHost=127.0.0.1\n"
      "AccountingStoragePort={}\nAccountingStoragePass={}/munge.socket\n"
      "AccountingStorageEnforce=limits,qos,safe\n",
      port, folder);
}

// NOLINTNEXTLINE(bugprone-exception-escape): a cluster left running must end the tests
SlurmCluster::~SlurmCluster() {
  // A job's processes are not the daemons' children, and would outlive them.
  start_controller();
  cancel_all();
  eventually([] { return Process({"squeue", "--all", "--noheader"}).wait().out.empty(); });
  stop_controller();
  std::ranges::for_each(daemons_, end_daemon);
  unsetenv("SLURM_CONF");
}

std::string SlurmCluster::ask(const std::vector<std::string>& command) {
  const Exit exit = Process(command, "/").wait();
  if (exit.code != 0) {
    throw std::runtime_error(command.front() + " failed: " + exit.out + exit.err);
  }
  return exit.out;
}

std::vector<std::string> SlurmCluster::jobs(const std::string& states, const std::string& field) {
  std::istringstream values(ask(
      {"squeue", "--all", "--noheader", "--sort=i", "--format=" + field, "--states=" + states}));
  return {std::istream_iterator<std::string>(values), {}};
}

void SlurmCluster::cancel_all() {
  for (const std::string& name : {own_user_name(), user()}) {
    Process({"scancel", "--user=" + name}).wait();
  }
}

std::string SlurmCluster::user() {
  return geteuid() == 0 ? "nobody" : own_user_name();
}

std::filesystem::path SlurmCluster::program() const {
  if (!exists(folder_ / "program")) {
    std::filesystem::copy_file(gridmarket_command({}).front(), folder_ / "gridmarket");
    permissions(folder_ / "gridmarket", kOpenToAll);
    permissions(folder_.write("program", fmt::format(kOrdinaryUserScript,
                                                     fmt::arg("folder", folder_.path().string()))),
                kOpenToAll);
  }
  return folder_ / "program";
}

void SlurmCluster::wrap(const std::string& command, const std::string& script) const {
  permissions(
      folder_.write("bin/" + command,
                    fmt::format("#!/bin/sh\nreal=/usr/bin/{0}\necho {0} \"$@\" >>{1}\n{2}\n",
                                command, (folder_ / "calls").string(), script)),
      kOpenToAll);
}

void SlurmCluster::stop_controller() {
  end_daemon(*controller_);
  controller_.reset();
}

void SlurmCluster::start_controller() {
  if (!controller_) {
    controller_.emplace(std::vector<std::string>{"/usr/sbin/slurmctld", "-D"});
    eventually([] { return Process({"sinfo"}).wait().code == 0; });
  }
}

}  // namespace gridmarket::testing
