#include "nodes/system/temporary_file.hpp"

#include <fcntl.h>

#include <cstdlib>

namespace gridmarket::nodes {
namespace {

constexpr const char* kUnfinishedMark = ".draft-";

}  // namespace

TemporaryFile::TemporaryFile(const std::filesystem::path& target)
    : target_(std::filesystem::absolute(target)),
      temporary_(target_.string() + kUnfinishedMark + "XXXXXX"),
      file_(or_throw(mkostemp(temporary_.data(), O_CLOEXEC), target_.c_str())) {}

TemporaryFile::~TemporaryFile() {
  if (file_) {
    unlink(temporary_.c_str());
  }
}

bool TemporaryFile::is_unfinished(const std::filesystem::path& file) {
  return file.extension().string().starts_with(kUnfinishedMark);
}

void TemporaryFile::publish() {
  or_throw(fsync(file_.get()), target_.c_str());
  publish_unsynced();
  sync_path(target_.parent_path());
}

void TemporaryFile::publish_unsynced() {
  std::filesystem::rename(temporary_, target_);
  file_ = Descriptor();
}

}  // namespace gridmarket::nodes
