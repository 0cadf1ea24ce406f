#include "nodes/execution/runner/job_folders.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>

#include "nodes/execution/runner/messages.hpp"
#include "nodes/system/folders.hpp"

namespace gridmarket::nodes {

JobFolders::JobFolders(std::span<char* const> folders) {
  for (const char* name : folders) {
    temporary_.push_back(open_folder(AT_FDCWD, name));
    or_throw(temporary_.back().get(), name);
  }
  jobs_ = std::move(temporary_.front());
  temporary_.erase(temporary_.begin());
}

void JobFolders::enter(const std::string& name, bool staged) {
  // Renaming a folder that the last job left empty costs far less than making another.
  const bool reusable = std::exchange(untouched_, false) && !staged;
  if (reusable && renameat(jobs_.get(), name_.c_str(), jobs_.get(), name.c_str()) == 0) {
    name_ = name;
    return;
  }
  unlock();
  for (const Descriptor& folder : temporary_) {
    empty_folder(folder.get());
  }
  for (const std::string& left : names_in(jobs_.get())) {
    if (!staged || left != kStagedFolder) {
      remove_tree(jobs_.get(), left.c_str());
    }
  }
  or_throw(staged ? renameat(jobs_.get(), kStagedFolder, jobs_.get(), name.c_str())
                  : mkdirat(jobs_.get(), name.c_str(), S_IRWXU),
           "making the working folder");
  name_ = name;
  working_ = open_folder(jobs_.get(), name.c_str());
  or_throw(fchdir(working_.get()), "entering the working folder");
}

void JobFolders::add_link(const std::string& name, const std::string& target) {
  or_throw(symlinkat(target.c_str(), working_.get(), name.c_str()), "linking a shared file");
  links_.push_back(name);
}

void JobFolders::remove_links() {
  for (const std::string& name : std::exchange(links_, {})) {
    struct stat status{};
    if (fstatat(working_.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISLNK(status.st_mode)) {
      unlinkat(working_.get(), name.c_str(), 0);
    }
  }
}

Bytes JobFolders::measure() {
  unlock();
  std::int64_t room = 0;
  for (const Descriptor& folder : temporary_) {
    room += disk_usage(folder.get()).count;
  }
  struct stat named{};
  struct stat opened{};
  untouched_ = room == 0 && names_in(jobs_.get()).size() == 1 &&
               fstatat(jobs_.get(), name_.c_str(), &named, AT_SYMLINK_NOFOLLOW) == 0 &&
               fstat(working_.get(), &opened) == 0 && named.st_ino == opened.st_ino &&
               (opened.st_mode & ALLPERMS) == S_IRWXU && names_in(working_.get()).empty();
  return {untouched_ ? 0 : room + disk_usage(jobs_.get()).count};
}

void JobFolders::clear() {
  unlock();
  empty_folder(jobs_.get());
  for (const Descriptor& folder : temporary_) {
    empty_folder(folder.get());
  }
}

/// A job owns these folders, and could hide their contents by their modes.
void JobFolders::unlock() const {
  const auto unlock_one = [](const Descriptor& folder) {
    struct stat status{};
    if (fstat(folder.get(), &status) == 0 && (status.st_mode & S_IRWXU) != S_IRWXU) {
      fchmod(folder.get(), S_IRWXU);
    }
  };
  unlock_one(jobs_);
  std::ranges::for_each(temporary_, unlock_one);
}

}  // namespace gridmarket::nodes
