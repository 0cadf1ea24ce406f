#include "nodes/hosting/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "market/input_error.hpp"
#include "market/values/units.hpp"

namespace gridmarket::nodes {

NodeFolder::NodeFolder(const std::filesystem::path& path) {
  try {
    create_directories(path);
    path_ = canonical(path);
    permissions(path_, std::filesystem::perms::owner_all);
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError(error.code().message()).at(path.string());
  }
  lock_ = Descriptor(or_throw(open((path_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600),
                              "locking the node's folder"));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    throw InputError(fmt::format("a node is already running in {}; give this one its own --dir",
                                 path_.string()));
  }
}

void NodeFolder::check_room() const {
  if (std::cmp_less(space(path_).available, kLeastFreeDisk.count)) {
    throw std::runtime_error(fmt::format("the disk of {} is full: under {} is free", path_.string(),
                                         to_string(kLeastFreeDisk)));
  }
}

}  // namespace gridmarket::nodes
