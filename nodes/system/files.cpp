#include "nodes/system/files.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <array>

namespace gridmarket::nodes {

Descriptor open_to_read(const std::filesystem::path& path) {
  // Without O_NONBLOCK, a file that has just become a pipe would hang us.
  return Descriptor(or_throw(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path.c_str()));
}

std::size_t read_at(int file, std::int64_t offset, std::span<char> into) {
  std::size_t filled = 0;
  while (filled < into.size()) {
    const ssize_t count = pread(file, into.data() + filled, into.size() - filled,
                                offset + static_cast<std::int64_t>(filled));
    if (or_throw(static_cast<int>(count), "reading a file") == 0) {
      break;
    }
    filled += count;
  }
  return filled;
}

std::string read_whole(const std::filesystem::path& path) {
  std::string bytes(file_size(path), '\0');
  bytes.resize(read_at(open_to_read(path).get(), 0, bytes));
  return bytes;
}

void write_whole(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count < 0 && errno == EAGAIN) {
      // Another program may have made a shared pipe or terminal non-blocking.
      pollfd watched{file, POLLOUT, 0};
      await_any({&watched, 1}, kLastInstant);
    } else {
      bytes.remove_prefix(or_throw(static_cast<int>(count), "writing a file"));
    }
  }
}

void sync_path(const std::filesystem::path& path) {
  or_throw(fsync(open_to_read(path).get()), path.c_str());
}

void sync_file_system(const std::filesystem::path& path) {
  or_throw(syncfs(open_to_read(path).get()), path.c_str());
}

bool is_on_local_disk(const std::filesystem::path& path) {
  constexpr std::uint32_t kZfs = 0x2fc12fc1;
  constexpr std::uint32_t kBcachefs = 0xca451a4e;
  constexpr auto kLocalKinds = std::to_array<std::uint32_t>(
      {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, TMPFS_MAGIC,
       OVERLAYFS_SUPER_MAGIC, kZfs, kBcachefs});
  struct statfs disk{};
  or_throw(statfs(path.c_str(), &disk), path.c_str());
  return std::ranges::count(kLocalKinds, static_cast<std::uint32_t>(disk.f_type)) > 0;
}

}  // namespace gridmarket::nodes
