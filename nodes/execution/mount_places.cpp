#include "nodes/execution/mount_places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "nodes/staging/archive_rules.hpp"
#include "nodes/staging/packing.hpp"

namespace gridmarket::nodes {

bool is_system_place(const std::filesystem::path& place) {
  constexpr std::array kTaken{"/bin",   "/dev",     "/etc",       "/job",       "/lib",
                              "/lib32", "/lib64",   "/proc",      "/sbin",      "/sys",
                              "/usr",   "/var/lib", "/var/cache", kDriverFolder};
  return place == "/tmp" || std::ranges::any_of(kTaken, [&](const char* taken) {
           return is_within(place, taken) || is_within(taken, place);
         });
}

void check_mount_places(const std::vector<std::string>& places) {
  if (places.size() > kMostMounts) {
    throw InputError(
        fmt::format("a job has at most {} shared files, environments and images", kMostMounts));
  }
  for (const std::string& place : places) {
    const std::filesystem::path path = place;
    if (("/" / confined(path.relative_path())).native() != place ||
        place.find('\0') != std::string::npos || (place != "/" && is_system_place(path))) {
      throw InputError("a job cannot have its own files at this path; move them, or use an image")
          .at(place);
    }
    for (const std::string& other : places) {
      if (&other != &place && is_within(path, other) &&
          !(other == "/" && is_within(path, kMountFolder))) {
        throw InputError(fmt::format("'{}' would lie within '{}'", place, other));
      }
    }
  }
}

}  // namespace gridmarket::nodes
