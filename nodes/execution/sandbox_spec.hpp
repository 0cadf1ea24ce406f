// What one job asks of its sandbox. It passes whole from the command line to bubblewrap.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "market/values/fields.hpp"

namespace gridmarket::nodes {

/// A file or folder of this machine that a job sees read-only.
struct Mount {
  std::filesystem::path source;
  /// Its full path for the job. "/" makes it the job's root, in place of this machine's system.
  std::string place;

  bool operator==(const Mount&) const = default;
  GRIDMARKET_FIELDS(source, place)
};

/// The default is the sandbox that every job gets. docs/developers/architecture.md shows how to add
/// an option.
struct SandboxSpec {
  /// Device files that the job may open. Only the seller grants them, so they have no tag and are
  /// never sent.
  std::vector<std::filesystem::path> devices;
  /// The seller's copies of the job's shared files. They have no tag either.
  std::vector<Mount> mounts;
  /// Outgoing connections, to anywhere but the seller's loopback.
  bool network = false;

  bool operator==(const SandboxSpec&) const = default;
  GRIDMARKET_RECORD(tag(1, network))
};

}  // namespace gridmarket::nodes
