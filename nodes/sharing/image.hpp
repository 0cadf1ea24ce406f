// Unpacks a container image with skopeo and umoci, which need neither root nor a daemon.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "market/values/fields.hpp"
#include "nodes/finding.hpp"

namespace gridmarket::nodes {

struct ImageSettings {
  /// NAME=VALUE each.
  std::vector<std::string> variables;
  /// Empty if it is not known.
  std::string architecture;

  bool operator==(const ImageSettings&) const = default;
  GRIDMARKET_FIELDS(variables, architecture)
};

struct UnpackedImage {
  std::filesystem::path root;
  ImageSettings settings;
};

/// The file that changes whenever an OCI layout or an archive does. Empty for a plain folder.
std::filesystem::path index_of_image(const std::filesystem::path& image);

/// Unpacks an OCI layout or archive, or a `docker save` archive, under the empty folder `scratch`.
/// Throws InputError for an image that is at fault. `heartbeat` is called often, and may throw.
UnpackedImage unpack_image(const std::filesystem::path& image, const std::filesystem::path& scratch,
                           const std::function<void()>& heartbeat);

Finding examine_image_tools();

}  // namespace gridmarket::nodes
