#include "nodes/execution/local/runner_program.hpp"

#include <fcntl.h>

#include "nodes/execution/child_process.hpp"

asm(".pushsection .rodata\n"
    "gridmarket_runner_begin: .incbin \"" GRIDMARKET_RUNNER
    "\"\n"
    "gridmarket_runner_end: .popsection");

extern "C" [[gnu::visibility("hidden")]] const char gridmarket_runner_begin[];
extern "C" [[gnu::visibility("hidden")]] const char gridmarket_runner_end[];

namespace gridmarket::nodes {

int runner_program() {
  static const Descriptor program = [] {
    Descriptor file = memory_file({&gridmarket_runner_begin[0], &gridmarket_runner_end[0]});
    or_throw(fcntl(file.get(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK),
             "sealing the runner");
    return file;
  }();
  return program.get();
}

}  // namespace gridmarket::nodes
