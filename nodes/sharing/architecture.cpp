#include "nodes/sharing/architecture.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>

namespace gridmarket::nodes {
namespace {

struct ArchitectureNames {
  int elf;
  std::string_view oci;
  std::string_view uname;
};

constexpr auto kArchitectures =
    std::to_array<ArchitectureNames>({{EM_X86_64, "amd64", "x86_64"},
                                      {EM_AARCH64, "arm64", "aarch64"},
                                      {EM_386, "386", "i686"},
                                      {EM_ARM, "arm", "armv7l"},
                                      {EM_PPC64, "ppc64le", "ppc64le"},
                                      {EM_S390, "s390x", "s390x"},
                                      {EM_RISCV, "riscv64", "riscv64"}});

}  // namespace

std::string architecture_of_programs(const std::filesystem::path& folder) {
  std::error_code absent;
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(folder, absent),
                                              {});
  for (const std::filesystem::path& file : files) {
    Elf32_Ehdr header{};
    if (!is_regular_file(symlink_status(file)) ||
        !std::ifstream(file).read(reinterpret_cast<char*>(&header), sizeof header) ||
        !std::equal(header.e_ident, header.e_ident + SELFMAG, ELFMAG)) {
      continue;
    }
    const int machine = header.e_ident[EI_DATA] == ELFDATA2MSB ? be16toh(header.e_machine)
                                                               : le16toh(header.e_machine);
    const auto* known = std::ranges::find(kArchitectures, machine, &ArchitectureNames::elf);
    return known != kArchitectures.end() ? std::string(known->uname) : "";
  }
  return "";
}

std::string architecture_of_image(const std::string& name) {
  const auto* known = std::ranges::find(kArchitectures, name, &ArchitectureNames::oci);
  return known != kArchitectures.end() ? std::string(known->uname) : name;
}

}  // namespace gridmarket::nodes
