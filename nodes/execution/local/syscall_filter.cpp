#include "nodes/execution/local/syscall_filter.hpp"

#include <sched.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <memory>

#include "nodes/execution/child_process.hpp"

namespace gridmarket::nodes {
namespace {

std::string compile_syscall_filter() {
  const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ALLOW),
                                                      seccomp_release);
  const auto checked = [](int result) {
    if (result < 0) {
      throw std::system_error(-result, std::generic_category(), "filtering system calls");
    }
  };
  // The kernel reads these arguments as 32 bits, whatever the rest of the register holds.
  const auto refuse_if = [&](int call, unsigned argument, scmp_datum_t value,
                             scmp_datum_t mask = 0xffffffff) {
    const scmp_arg_cmp test{argument, SCMP_CMP_MASKED_EQ, mask, value};
    checked(seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(EPERM), call, 1, &test));
  };

  // Keyrings and the kernel's log have no namespace. The others hide their arguments from this
  // filter, or are parts of the kernel that no job needs. Programs cope with their absence.
  for (const int call : {SCMP_SYS(keyctl), SCMP_SYS(add_key), SCMP_SYS(request_key),
                         SCMP_SYS(syslog), SCMP_SYS(clone3), SCMP_SYS(io_uring_setup),
                         SCMP_SYS(bpf), SCMP_SYS(userfaultfd), SCMP_SYS(perf_event_open)}) {
    checked(seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(ENOSYS), call, 0, nullptr));
  }
  // A socket to a virtual machine's host passes by the network namespace.
  refuse_if(SCMP_SYS(socket), 0, AF_VSOCK);
  // In a user namespace of its own, a job could mount file systems that no limit sees.
  refuse_if(SCMP_SYS(unshare), 0, CLONE_NEWUSER, CLONE_NEWUSER);
  refuse_if(SCMP_SYS(clone), 0, CLONE_NEWUSER, CLONE_NEWUSER);
  // The runner, process 1, must keep the time and the descriptors to watch the job.
  for (const int call : {SCMP_SYS(prlimit64), SCMP_SYS(sched_setscheduler), SCMP_SYS(sched_setattr),
                         SCMP_SYS(sched_setaffinity)}) {
    refuse_if(call, 0, 1);
  }
  refuse_if(SCMP_SYS(setpriority), 1, 1);
  refuse_if(SCMP_SYS(setpriority), 0, PRIO_USER);

  const Descriptor program = memory_file();
  checked(seccomp_export_bpf(filter.get(), program.get()));
  return read_memory_file(program);
}

}  // namespace

const std::string& syscall_filter() {
  static const std::string program = compile_syscall_filter();
  return program;
}

}  // namespace gridmarket::nodes
