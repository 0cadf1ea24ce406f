#include "sims/study/build_id.hpp"

#include <link.h>

#include <cstring>
#include <span>
#include <stdexcept>

namespace gridmarket::sims {
namespace {

std::string build_id_among(std::string_view notes, std::size_t alignment) {
  const auto padded = [&](std::size_t size) {
    return (size + alignment - 1) / alignment * alignment;
  };
  ElfW(Nhdr) note{};
  while (notes.size() >= sizeof note) {
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t start = padded(sizeof note + note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note).starts_with(ELF_NOTE_GNU)) {
      return std::string(notes.substr(start, note.n_descsz));
    }
    notes.remove_prefix(std::min(notes.size(), padded(start + note.n_descsz)));
  }
  return "";
}

}  // namespace

std::string build_id() {
  dl_phdr_info program{};
  const auto take_first = [](dl_phdr_info* object, std::size_t /*size*/, void* first) {
    *static_cast<dl_phdr_info*>(first) = *object;
    return 1;
  };
  dl_iterate_phdr(take_first, &program);
  for (const auto& segment : std::span(program.dlpi_phdr, program.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) {
      continue;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const auto* notes = reinterpret_cast<const char*>(program.dlpi_addr + segment.p_vaddr);
    if (std::string id = build_id_among({notes, segment.p_memsz}, segment.p_align); !id.empty()) {
      return id;
    }
  }
  throw std::runtime_error("this program has no build ID; link it with --build-id");
}

}  // namespace gridmarket::sims
