// The folder that a node lives in, which one node holds at a time.
#pragma once

#include <filesystem>

#include "market/values/bytes.hpp"
#include "nodes/system/folder_lock.hpp"

namespace gridmarket::nodes {

/// New work is refused with less than this free, which leaves room to finish the old.
inline constexpr Bytes kLeastFreeDisk{16 << 20};

class NodeFolder {
 public:
  /// Makes the folder if it is absent. Throws InputError if another node holds it.
  explicit NodeFolder(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path key() const { return path_ / "key.pem"; }
  std::filesystem::path journal() const { return path_ / "journal.db"; }
  std::filesystem::path blobs() const { return path_ / "parcels"; }
  /// Results that are yet to be delivered.
  std::filesystem::path inbox() const { return path_ / "arrivals"; }
  /// Streams too long for the journal.
  std::filesystem::path logs() const { return path_ / "logs"; }
  /// The shared files of this node's buyers.
  std::filesystem::path cache() const { return path_ / "cache"; }
  /// Emptied at each start.
  std::filesystem::path scratch() const { return path_ / "scratch"; }

  /// Throws std::runtime_error if the disk or this process's memory is nearly full.
  void check_room() const;

 private:
  std::filesystem::path path_;
  FolderLock lock_;
};

}  // namespace gridmarket::nodes
