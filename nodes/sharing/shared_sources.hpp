// Remembers what each shared path held, so that a later job copies only what has changed.
#pragma once

#include <shared_mutex>

#include "nodes/jobs/job_blobs.hpp"
#include "nodes/sharing/image.hpp"
#include "nodes/sharing/tree_scanner.hpp"

namespace gridmarket::nodes {

struct SharedSource {
  TreeScan scan;
  /// These two are for an image. The stamp is that of the file which `index_of_image` names.
  std::optional<FileStamp> stamp;
  ImageSettings image;

  bool operator==(const SharedSource&) const = default;
  GRIDMARKET_RECORD(tag(1, scan), tag(2, stamp), tag(3, image))
};

/// Any thread may call it.
class SharedSources {
 public:
  SharedSources(const NodeEnvironment& environment, JobBlobs& job_blobs);

  /// No content is removed while this is held. Hold it from the first `share` until the job is on
  /// record.
  std::shared_lock<std::shared_mutex> hold() { return std::shared_lock(removal_); }

  /// `key` tells this use of the path from others. Each throws as scan_tree() does.
  SharedSource share(const std::string& key, const TreeSource& source,
                     const std::function<void()>& heartbeat);
  SharedSource share_image(const std::string& key, const std::filesystem::path& image,
                           const std::function<void()>& heartbeat);

  /// Takes each fact once it is committed.
  void observe(const Fact& fact);
  /// Forgets the sources that are past `keep_finished` or `cache_limit`, the least recently used
  /// first, and removes the content that no source and no job has. It does nothing while held.
  void remove_unused();

 private:
  std::filesystem::path records() const;
  SharedSource recall(const std::string& key);
  void remember(const std::string& key, const SharedSource& former, const SharedSource& source);

  const NodeEnvironment& environment_;
  JobBlobs& job_blobs_;
  std::shared_mutex removal_;
  std::mutex mutex_;
  /// Whether a source has changed since content was last removed, and when that was.
  bool changed_ = true;
  Time last_removal_;
  /// The trees of jobs whose attempts were lost. Our copies may be at fault.
  std::set<ContentHash> doubted_;
};

}  // namespace gridmarket::nodes
