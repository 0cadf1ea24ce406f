#include "nodes/sharing/image.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nodes/execution/child_process.hpp"
#include "nodes/sharing/architecture.hpp"
#include "nodes/staging/archive_rules.hpp"
#include "nodes/system/files.hpp"

namespace gridmarket::nodes {
namespace {

constexpr const char* kImageToolsRemedy = "sudo apt install skopeo umoci";

/// Runs a tool in `folder`, and gives its last words if it failed.
std::optional<std::string> run_image_tool(std::vector<std::string> command,
                                          const std::filesystem::path& folder,
                                          const std::function<void()>& heartbeat) {
  command.insert(command.begin(), {"/usr/bin/env", "--chdir", folder});
  const Descriptor printed = memory_file();
  // The tool holds one end of the pair, so the other becomes readable when it exits.
  auto [ours, theirs] = socket_pair();
  ChildProcess tool(command, {-1, printed.get(), printed.get(), theirs.get()},
                    {own_search_path(), "HOME=" + folder.string(), "TMPDIR=" + folder.string()});
  theirs = Descriptor();
  while (!await_input(ours.get(), this_instant() + 100ms)) {
    heartbeat();
  }
  return tool.end_by(this_instant() + 10s) ? std::nullopt
                                           : std::optional(last_lines(read_memory_file(printed)));
}

/// umoci would quietly move such a path inside the image.
void refuse_climbing_paths(const std::filesystem::path& layer,
                           const std::function<void()>& heartbeat) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> tar(archive_read_new(),
                                                                   archive_read_free);
  archive_read_support_filter_gzip(tar.get());
  archive_read_support_filter_zstd(tar.get());
  archive_read_support_format_tar(tar.get());
  if (archive_read_open_filename(tar.get(), layer.c_str(), kCopyBytes) != ARCHIVE_OK) {
    // It is one of the image's JSON files.
    return;
  }
  ArchiveTally tally(ArchiveLimits{});
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(tar.get(), &entry)) == ARCHIVE_OK ||
                       status == ARCHIVE_WARN;) {
    heartbeat();
    tally.add(Bytes{archive_entry_size(entry)});
    for (const char* name : {archive_entry_pathname(entry), archive_entry_hardlink(entry)}) {
      confined(std::filesystem::path(name != nullptr ? name : "").relative_path());
    }
  }
}

/// An image may have files that even their owner may not read, such as /etc/shadow.
void make_image_readable(const std::filesystem::path& root) {
  using std::filesystem::perms;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (!entry.is_symlink()) {
      permissions(entry, entry.is_directory() ? perms::owner_all : perms::owner_read,
                  std::filesystem::perm_options::add);
    }
  }
}

ImageSettings read_image_settings(const std::filesystem::path& file) {
  using Pointer = nlohmann::json::json_pointer;
  const nlohmann::json config = nlohmann::json::parse(read_whole(file));
  ImageSettings settings{config.value(Pointer("/process/env"), std::vector<std::string>{}),
                         architecture_of_image(config.value(
                             Pointer("/annotations/org.opencontainers.image.architecture"), ""))};
  // umoci adds these two, which do not suit a job.
  std::erase_if(settings.variables, [](const std::string& variable) {
    return variable.starts_with("HOME=") || variable.starts_with("TERM=") ||
           variable.find('=') == std::string::npos;
  });
  return settings;
}

}  // namespace

std::filesystem::path index_of_image(const std::filesystem::path& image) {
  return !is_directory(image) ? image : exists(image / "oci-layout") ? image / "index.json" : "";
}

UnpackedImage unpack_image(const std::filesystem::path& image, const std::filesystem::path& scratch,
                           const std::function<void()>& heartbeat) {
  // The tools would take a colon in the image's own path for the start of a tag.
  create_symlink(image, scratch / "source");
  const auto copy_as = [&](const std::string& transport) {
    return run_image_tool({"skopeo", "--insecure-policy", "--tmpdir", ".", "copy", "--quiet",
                           transport + ":source", "oci:layout:image"},
                          scratch, heartbeat);
  };
  const auto fail = [&](const std::string& words) {
    if (const Finding tools = examine_image_tools(); tools.grade != Finding::Grade::kOk) {
      throw std::runtime_error(fmt::format("{}: {}", tools.text, tools.remedy));
    }
    throw InputError(words);
  };
  if (is_directory(image)) {
    if (const auto fault = copy_as("oci")) {
      fail("skopeo cannot read this OCI layout: " + *fault);
    }
  } else if (const auto as_docker = copy_as("docker-archive")) {
    if (const auto as_oci = copy_as("oci-archive")) {
      fail(fmt::format("this is neither a 'docker save' archive ({}) nor an OCI archive ({})",
                       *as_docker, *as_oci));
    }
  }
  for (const auto& blob : std::filesystem::directory_iterator(scratch / "layout/blobs/sha256")) {
    refuse_climbing_paths(blob, heartbeat);
  }
  if (const auto fault =
          run_image_tool({"umoci", "unpack", "--rootless", "--image", "layout:image", "bundle"},
                         scratch, heartbeat)) {
    fail("umoci cannot unpack it: " + *fault);
  }
  const std::filesystem::path root = scratch / "bundle/rootfs";
  if (!is_directory(symlink_status(root))) {
    throw InputError("its root is no folder");
  }
  make_image_readable(root);
  return {root, read_image_settings(scratch / "bundle/config.json")};
}

Finding examine_image_tools() {
  for (const char* tool : {"skopeo", "umoci"}) {
    if (run_image_tool({tool, "--version"}, "/", [] {})) {
      return {"images", Finding::Grade::kWarning,
              fmt::format("{} does not run, so --image takes only folders", tool),
              kImageToolsRemedy};
    }
  }
  return {"images", Finding::Grade::kOk, "skopeo and umoci run"};
}

}  // namespace gridmarket::nodes
