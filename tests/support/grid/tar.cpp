#include "support/grid/tar.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <doctest/doctest.h>

namespace gridmarket::testing {

void write_tar(const std::filesystem::path& file, const std::vector<TarEntry>& entries) {
  archive* tar = archive_write_new();
  archive_write_set_format_gnutar(tar);
  archive_write_open_filename(tar, file.c_str());
  for (const TarEntry& given : entries) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, given.name.c_str());
    archive_entry_set_filetype(entry, given.type);
    archive_entry_set_symlink(entry, given.symbolic_link);
    archive_entry_set_hardlink(entry, given.hard_link);
    REQUIRE(archive_write_header(tar, entry) == ARCHIVE_OK);
    archive_entry_free(entry);
  }
  archive_write_free(tar);
}

}  // namespace gridmarket::testing
