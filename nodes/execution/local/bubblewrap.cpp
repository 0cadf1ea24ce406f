#include "nodes/execution/local/bubblewrap.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <array>

#include "nodes/execution/child_process.hpp"
#include "nodes/execution/local/outgoing_network.hpp"
#include "nodes/execution/local/syscall_filter.hpp"
#include "nodes/execution/mount_places.hpp"

namespace gridmarket::nodes {
namespace {

using std::filesystem::path;

/// What installed programs need. /etc and /var are not shown whole, because even files that all
/// may read hold secrets there, such as the passwords in pip.conf or Maven's settings.xml.
constexpr std::array kSystemPaths{
    "/{usr,bin,sbin,lib,lib32,lib64,sys/devices/system/cpu}",
    // The system's own tables.
    "/etc/{alternatives,ld.so.cache,localtime,timezone,os-release,debian_version,redhat-release}",
    "/etc/{protocols,services,mime.types,ssl/openssl.cnf,crypto-policies,pki/tls/openssl.cnf}",
    // Languages and their libraries.
    "/etc/{java,java-*,java*.conf,maven/m2.conf,maven/logging,m2.conf,groovy,R,octave,julia,mono}",
    "/etc/{python3*,matplotlibrc,perl,php/*/mods-available,php/*/cli/conf.d,ocamlfind.conf}",
    "/etc/{fpc*.cfg,gnucobol,openmpi,OpenCL}", "/var/lib/{ghc,gems}",
    // Fonts, typesetting and pictures.
    "/etc/{fonts,papersize,paperspecs,texmf,texlive,ghostscript,groff,ImageMagick-*,xml,sgml}",
    "/var/{cache/fontconfig,lib/texmf,lib/ghostscript,lib/sgml-base,lib/aspell}"};
/// The authorities that TLS clients trust.
constexpr const char* kCertificatePaths =
    "/etc/{ssl/certs,ssl/cert.pem,pki/tls/certs,pki/ca-trust}";

/// Drivers' libraries find their devices through these.
constexpr const char* kDevicePaths = "/sys/{bus,class,dev,devices,module}";

constexpr std::size_t kMostImageMounts = 1000;
constexpr std::array kNeverFromImage{
    "/job",       "/tmp",        "/proc",      "/dev",       "/sys",
    kMountFolder, "/etc/passwd", "/etc/group", "/etc/hosts", "/etc/resolv.conf"};

std::vector<path> paths_matching(const char* pattern) {
  const auto is_fatal = [](const char* /*folder*/, int error) {
    return static_cast<int>(error != ENOENT && error != ENOTDIR && error != EACCES);
  };
  glob_t found{};
  const int result = glob(pattern, GLOB_BRACE, is_fatal, &found);
  or_throw(result == 0 || result == GLOB_NOMATCH ? 0 : -1, "listing the system's folders");
  std::vector<path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

bool is_public(const path& place) {
  using std::filesystem::perms;
  return (status(place).permissions() & perms::others_read) != perms::none;
}

/// The kernel may have been built without them.
bool has_posix_queues() {
  static const bool has = std::filesystem::exists("/proc/sys/fs/mqueue");
  return has;
}

bool lies_within(const path& inner, const path& outer) {
  return *inner.lexically_relative(outer).begin() != "..";
}

class SandboxCommandPlan {
 public:
  explicit SandboxCommandPlan(const SandboxSettings& settings) {
    hidden_.push_back(weakly_canonical(settings.scratch));
    for (const path& folder : settings.hidden) {
      hidden_.push_back(weakly_canonical(absolute(folder)));
    }
    // Outer folders come first, and cover those inside them.
    std::ranges::sort(hidden_);
    const auto covered = std::ranges::unique(
        hidden_, [](const path& outer, const path& inner) { return lies_within(inner, outer); });
    hidden_.erase(covered.begin(), covered.end());
  }

  void add(std::initializer_list<std::string> words) {
    sandbox_command_.command.insert(sandbox_command_.command.end(), words);
  }

  /// The number of a descriptor that holds `content`.
  std::string file(std::string_view content) {
    sandbox_command_.files.push_back(memory_file(content));
    return std::to_string(kFirstSandboxCommandFile + sandbox_command_.files.size() - 1);
  }

  void show_system(const char* pattern) {
    for (const path& place : paths_matching(pattern)) {
      // A link into /usr costs less than a mount.
      std::error_code dangling;
      const path target = canonical(place, dangling);
      if (!dangling && target != place && lies_within(target, "/usr")) {
        make_parents(place);
        add({"--symlink", target, place});
      } else if (!dangling && is_public(target)) {
        show(place);
        // An ordinary user's jobs have that user's groups, and could read what those may.
        if (geteuid() != 0 && lies_within(place, "/etc") && is_directory(target)) {
          cover_private_entries(place);
        }
      }
    }
  }

  void cover_private_entries(const path& folder) {
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
      if (entry.is_symlink()) {
        continue;
      }
      if (!is_public(entry)) {
        cover(entry, entry.is_directory());
      } else if (entry.is_directory()) {
        cover_private_entries(entry);
      }
    }
    if (unreadable) {
      cover(folder, true);
    }
  }

  void cover(const path& place, bool is_folder) {
    if (is_folder) {
      add({"--tmpfs", place, "--remount-ro", place});
    } else {
      add({"--ro-bind", "/dev/null", place});
    }
  }

  void show(const path& place) {
    const path source = canonical(place);
    if (std::ranges::any_of(hidden_, [&](const path& out) { return lies_within(source, out); })) {
      return;
    }
    make_parents(place);
    add({"--ro-bind", source, place});
    for (const path& folder : hidden_) {
      if (lies_within(folder, source) && exists(folder)) {
        cover(place / folder.lexically_relative(source), true);
      }
    }
  }

  /// Mounts each entry of an image, so that the sandbox's own mounts never lie on a path that the
  /// image chose. Its links are made anew, and so lead nowhere but within the sandbox.
  void show_image(const path& folder, const path& place = "/") {
    std::size_t count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const path inside = place / entry.path().filename();
      const bool is_folder = is_directory(entry.symlink_status());
      if (++count > kMostImageMounts) {
        throw std::runtime_error(
            fmt::format("the image has over {} entries in {}", kMostImageMounts, place.string()));
      }
      if (std::ranges::count(kNeverFromImage, inside) > 0 || (inside == "/etc" && !is_folder)) {
        continue;
      }
      if (inside == "/etc") {
        add({"--dir", inside});
        show_image(entry, inside);
      } else if (entry.is_symlink()) {
        add({"--symlink", read_symlink(entry), inside});
      } else {
        add({"--ro-bind", entry.path(), inside});
      }
    }
  }

  /// bubblewrap would make missing parents itself, but may give them a mode that only root can
  /// enter.
  void make_parents(const path& place) {
    if (place.parent_path() != "/") {
      add({"--dir", place.parent_path()});
    }
  }

  SandboxCommand take() { return std::move(sandbox_command_); }

 private:
  SandboxCommand sandbox_command_;
  std::vector<path> hidden_;
};

}  // namespace

SandboxCommand make_sandbox_command(const SandboxSettings& settings, const path& folder, uid_t user,
                                    const SandboxSpec& spec) {
  SandboxCommandPlan plan(settings);
  if (spec.network) {
    for (const std::string& word : own_network_command()) {
      plan.add({word});
    }
    plan.add({"bwrap"});
  } else {
    plan.add({"bwrap", "--unshare-net"});
  }
  plan.add({"--unshare-pid", "--as-pid-1", "--unshare-ipc"});
  plan.add({"--unshare-cgroup-try", "--unshare-uts", "--hostname", "sandbox"});
  plan.add({"--seccomp", plan.file(syscall_filter())});
  const bool as_root = geteuid() == 0;
  if (as_root) {
    plan.add({"--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"});
  } else {
    plan.add({"--unshare-user"});
  }

  plan.add({"--bind", folder / "job", "/job", "--bind", folder / "tmp", "/tmp"});
  // /dev/shm is on disk, so that a job cannot use it to pass its limit on memory.
  plan.add({"--proc", "/proc", "--dev", "/dev", "--bind", folder / "shm", "/dev/shm"});
  if (has_posix_queues()) {
    plan.add({"--mqueue", "/dev/mqueue"});
  }
  const auto image = std::ranges::find(spec.mounts, "/", &Mount::place);
  if (image != spec.mounts.end()) {
    plan.show_image(image->source);
    plan.add({"--dir", "/etc"});
  } else {
    for (const char* pattern : kSystemPaths) {
      plan.show_system(pattern);
    }
    if (spec.network) {
      plan.show_system(kCertificatePaths);
    }
    for (const path& readable : settings.readable) {
      // The job's own files hide the seller's, and nothing is mounted through either.
      const path place = absolute(readable).lexically_normal();
      if (std::ranges::none_of(spec.mounts, [&](const Mount& mount) {
            return lies_within(place, mount.place) || lies_within(mount.place, place);
          })) {
        plan.show(place);
      }
    }
  }
  for (const Mount& mount : spec.mounts) {
    if (mount.place != "/") {
      plan.make_parents(mount.place);
      plan.add({"--ro-bind", mount.source, mount.place});
    }
  }
  if (!spec.devices.empty()) {
    plan.show_system(kDevicePaths);
  }
  for (const path& device : spec.devices) {
    if (std::ranges::any_of(spec.mounts, [&](const Mount& mount) {
          return mount.place == "/" ? !lies_within(device, "/dev") && !lies_within(device, "/tmp")
                                    : lies_within(device, mount.place);
        })) {
      throw std::runtime_error("the job's own files are in the way of " + device.string());
    }
    plan.make_parents(device);
    plan.add({"--dev-bind", device, device});
  }

  const gid_t group = as_root ? user : getegid();
  const std::array<std::pair<const char*, std::string>, 3> names{
      {{"/etc/passwd", fmt::format("job:x:{}:{}::/job:/bin/sh\n", user, group)},
       {"/etc/group", fmt::format("job:x:{}:\n", group)},
       {"/etc/hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n"}}};
  for (const auto& [place, content] : names) {
    plan.add({"--file", plan.file(content), place});
  }
  if (spec.network) {
    plan.add({"--file", plan.file(fmt::format("nameserver {}\n", kSandboxNameServer)),
              "/etc/resolv.conf"});
  }
  plan.add({"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--"});
  return plan.take();
}

std::vector<std::string> temporary_folders_of_sandbox() {
  std::vector<std::string> folders{"/tmp", "/dev/shm"};
  if (has_posix_queues()) {
    folders.emplace_back("/dev/mqueue");
  }
  return folders;
}

}  // namespace gridmarket::nodes
