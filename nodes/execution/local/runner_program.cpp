#include "nodes/execution/local/runner_program.hpp"

#include <archive.h>
#include <fcntl.h>

#include <memory>
#include <system_error>

#include "nodes/execution/child_process.hpp"

asm(".pushsection .rodata\n"
    "gridmarket_runner_begin: .incbin \"" GRIDMARKET_RUNNER
    "\"\n"
    "gridmarket_runner_end: .popsection");

extern "C" [[gnu::visibility("hidden")]] const char gridmarket_runner_begin[];
extern "C" [[gnu::visibility("hidden")]] const char gridmarket_runner_end[];

namespace gridmarket::nodes {
namespace {

Descriptor unpack_runner() {
  const std::string_view packed{&gridmarket_runner_begin[0], &gridmarket_runner_end[0]};
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_raw(reader.get());
  Descriptor file = memory_file();
  archive_entry* entry = nullptr;
  if (archive_read_open_memory(reader.get(), packed.data(), packed.size()) != ARCHIVE_OK ||
      archive_read_next_header(reader.get(), &entry) != ARCHIVE_OK ||
      archive_read_data_into_fd(reader.get(), file.get()) != ARCHIVE_OK) {
    throw std::system_error(archive_errno(reader.get()), std::generic_category(),
                            "unpacking the runner");
  }
  return file;
}

}  // namespace

int runner_program() {
  static const Descriptor program = [] {
    Descriptor file = unpack_runner();
    or_throw(fcntl(file.get(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK),
             "sealing the runner");
    return file;
  }();
  return program.get();
}

}  // namespace gridmarket::nodes
