#include "nodes/sharing/shared_sources.hpp"

#include <fcntl.h>

#include "market/input_error.hpp"
#include "nodes/sharing/architecture.hpp"
#include "nodes/system/files.hpp"
#include "nodes/system/folders.hpp"
#include "nodes/system/temporary_file.hpp"
#include "nodes/system/temporary_folder.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {
namespace {

/// Blank if it is absent or damaged, which only costs a new scan.
SharedSource read_shared_source(const std::filesystem::path& file) try {
  return exists(file) ? decode<SharedSource>(read_whole(file)) : SharedSource{};
} catch (const MalformedBytes&) {
  return {};
}

TreeSource image_root_at(const std::filesystem::path& root) {
  const auto is_used = [](const std::filesystem::path& name) {
    return name != "proc" && name != "dev" && name != "sys" && name != "tmp";
  };
  return {root, TreeSource::Links::kKeep, is_used};
}

}  // namespace

SharedSources::SharedSources(const NodeEnvironment& environment, JobBlobs& job_blobs)
    : environment_(environment), job_blobs_(job_blobs) {
  remove_tree(AT_FDCWD, (environment.folder.scratch() / "images").c_str());
}

SharedSource SharedSources::share(const std::string& key, const TreeSource& source,
                                  const std::function<void()>& heartbeat) {
  const SharedSource former = recall(key);
  SharedSource fresh{
      scan_tree(source, former.scan, environment_.folder.path(), job_blobs_.content(), heartbeat)};
  remember(key, former, fresh);
  return fresh;
}

SharedSource SharedSources::share_image(const std::string& key, const std::filesystem::path& image,
                                        const std::function<void()>& heartbeat) {
  const std::filesystem::path index = index_of_image(image);
  if (index.empty()) {
    SharedSource source = share(key, image_root_at(image), heartbeat);
    for (const char* programs : {"usr/bin", "bin"}) {
      if (source.image.architecture.empty() && !is_symlink(image / programs)) {
        source.image.architecture = architecture_of_programs(image / programs);
      }
    }
    return source;
  }
  const auto stamp_now = [&] {
    struct stat status{};
    if (stat(index.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
      throw InputError("there is no such file").at(index.string());
    }
    return FileStamp::of(status);
  };
  const FileStamp stamp = stamp_now();
  const bool settled = stamp.is_settled();
  const SharedSource former = recall(key);
  SharedSource source = former;
  if (former.stamp != stamp || !job_blobs_.content().has_whole(former.scan.tree)) {
    create_directories(environment_.folder.scratch() / "images");
    const TemporaryFolder scratch(environment_.folder.scratch() / "images", "image-");
    const UnpackedImage unpacked = unpack_image(image, scratch.path(), heartbeat);
    if (stamp_now() != stamp) {
      throw InputError("the image changed while it was copied");
    }
    source = {scan_tree(image_root_at(unpacked.root), {}, environment_.folder.path(),
                        job_blobs_.content(), heartbeat),
              settled ? std::optional(stamp) : std::nullopt, unpacked.settings};
    source.scan.files.clear();
  }
  remember(key, former, source);
  return source;
}

void SharedSources::observe(const Fact& fact) {
  const auto* ended = std::get_if<JobEnded>(&fact);
  if (ended == nullptr || ended->failure.cause != Cause::kLost) {
    return;
  }
  if (const auto job = environment_.records.job(ended->job)) {
    const std::scoped_lock lock(mutex_);
    for (const SharedTree& tree : command_spec_in(job->submission.spec).trees) {
      doubted_.insert(tree.hash);
    }
  }
}

void SharedSources::remove_unused() {
  const std::unique_lock removal(removal_, std::try_to_lock);
  const Time now = environment_.clock.now();
  if (const std::scoped_lock lock(mutex_);
      !removal || (!std::exchange(changed_, false) && now < last_removal_ + 1h)) {
    return;
  }
  last_removal_ = now;
  std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> newest;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(records(), absent)) {
    newest.emplace(entry.last_write_time(), entry);
  }
  std::set<ContentHash> trees = job_blobs_.trees_in_use();
  Bytes room = environment_.settings.cache_limit;
  for (const auto& [used, file] : newest) {
    const TreeScan scan = read_shared_source(file).scan;
    const auto age = std::filesystem::file_time_type::clock::now() - used;
    if (scan.room <= room &&
        std::chrono::duration_cast<Duration>(age) < environment_.settings.keep_finished) {
      room.count -= scan.room.count;
      trees.insert(scan.tree);
    } else {
      remove(file);
    }
  }
  job_blobs_.content().keep_only(trees);
}

std::filesystem::path SharedSources::records() const {
  return job_blobs_.store().content_folder() / "sources";
}

SharedSource SharedSources::recall(const std::string& key) {
  SharedSource source = read_shared_source(records() / hash_of(key).hex());
  std::unique_lock lock(mutex_);
  if (doubted_.erase(source.scan.tree) > 0) {
    lock.unlock();
    job_blobs_.content().remove_damaged(source.scan.tree);
  }
  return source;
}

void SharedSources::remember(const std::string& key, const SharedSource& former,
                             const SharedSource& source) {
  const std::filesystem::path file = records() / hash_of(key).hex();
  if (source == former) {
    last_write_time(file, std::filesystem::file_time_type::clock::now());
    return;
  }
  create_directories(records());
  TemporaryFile draft(file);
  write_whole(draft.descriptor(), encode(source));
  draft.publish_unsynced();
  const std::scoped_lock lock(mutex_);
  changed_ = true;
}

}  // namespace gridmarket::nodes
