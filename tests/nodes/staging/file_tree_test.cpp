#include "nodes/staging/file_tree.hpp"

#include <doctest/doctest.h>

#include "market/input_error.hpp"
#include "nodes/execution/mount_places.hpp"

namespace gridmarket::nodes {

TEST_CASE("a shared tree is refused if an entry could lead out of its root") {
  using enum TreeEntry::Type;
  const FileTree sound{{{.type = kFolder},
                        {.name = "a", .type = kFolder},
                        {.name = "link", .type = kLink, .target = "/etc"},
                        {.name = "a/file"}}};
  CHECK_NOTHROW(sound.check());
  for (const char* name :
       {"link/passwd", "../up", "/top", "a/../b", "a//b", "a/", "a/file", "a/file/b", "b/c", ""}) {
    CAPTURE(name);
    FileTree tree = sound;
    tree.entries.push_back({.name = name});
    CHECK_THROWS_AS(tree.check(), InputError);
  }
  CHECK_THROWS_AS((FileTree{{{.type = kLink, .target = "/"}}}.check()), InputError);
}

TEST_CASE("a buyer's mounts may not cover the system, or lie within each other") {
  CHECK_NOTHROW(check_mount_places({"/home/ann/env", "/tmp/env", "/.gridmarket/shared/a"}));
  CHECK_NOTHROW(check_mount_places({"/", "/.gridmarket/shared/a"}));
  using Places = std::vector<std::string>;
  for (const Places& places :
       {Places{"/proc/1"}, Places{"/tmp"}, Places{"/var"}, Places{"/opt/../etc"}, Places{"opt"},
        Places{"/opt/a", "/opt/a/b"}, Places{"/", "/opt"}, Places{"/", "/"}}) {
    CAPTURE(places.front());
    CHECK_THROWS_AS(check_mount_places(places), InputError);
  }
  Places many;
  while (many.size() <= kMostMounts) {
    many.push_back("/opt/" + std::to_string(many.size()));
  }
  CHECK_THROWS_AS(check_mount_places(many), InputError);
}

}  // namespace gridmarket::nodes
