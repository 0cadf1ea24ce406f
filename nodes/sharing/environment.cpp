#include "nodes/sharing/environment.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <map>

#include "nodes/execution/mount_places.hpp"
#include "nodes/sharing/architecture.hpp"
#include "nodes/staging/archive_rules.hpp"

namespace gridmarket::nodes {
namespace {

using std::filesystem::path;

constexpr const char* kVenvFile = "pyvenv.cfg";

using VenvSettings = std::map<std::string, std::string>;

VenvSettings read_venv_settings(const path& file) {
  VenvSettings settings;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t equals = line.find('='); equals != std::string::npos) {
      settings[boost::trim_copy(line.substr(0, equals))] =
          boost::trim_copy(line.substr(equals + 1));
    }
  }
  return settings;
}

/// The name of its folder of modules, such as "python3.11".
std::string python_of_venv(const path& prefix) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(prefix / "lib", absent)) {
    if (exists(entry.path() / "site-packages")) {
      return entry.path().filename();
    }
  }
  throw InputError("the venv has no lib/pythonX.Y/site-packages");
}

/// The real file of the Python that made the venv.
path base_interpreter(const path& prefix, const path& home, const std::string& python) {
  for (const path& place : {prefix / "bin/python", home / python, home / "python3"}) {
    std::error_code absent;
    const path real = canonical(place, absent);
    const path base = real.parent_path().parent_path();
    if (!absent &&
        (exists(base / "lib" / python / "os.py") || exists(base / "lib64" / python / "os.py"))) {
      return real;
    }
  }
  throw InputError(fmt::format("the venv's {} is not in '{}' any more", python, home.string()));
}

/// Whether a venv needs this path below the prefix of its Python.
bool venv_needs(const path& name, const path& program, const std::string& python, bool among_system,
                bool with_packages) {
  const std::vector<std::string> parts(name.begin(), name.end());
  if (parts[0] != "lib" && parts[0] != "lib64") {
    return is_within(program, name);
  }
  if (parts.size() == 1) {
    return true;
  }
  if (parts[1] == python) {
    return with_packages || parts.size() == 2 || !parts[2].ends_with("-packages");
  }
  // A prefix of its own also holds the libraries that its modules load.
  return !among_system || parts[1].starts_with("libpython") ||
         (with_packages && parts[1] == "python3");
}

SoftwareEnvironment describe_venv(const path& prefix) {
  VenvSettings settings = read_venv_settings(prefix / kVenvFile);
  const std::string python = python_of_venv(prefix);
  const path interpreter = base_interpreter(prefix, settings["home"], python);
  const path base = interpreter.parent_path().parent_path();
  const path program = interpreter.lexically_relative(base);
  // Python finds its modules from wherever it is, but may load its library by a full path. So it
  // moves only if its own path is not free.
  const bool among_system = is_system_place(base);
  const path place = among_system || is_within(prefix, base) ? path(kMountFolder) / python : base;
  settings["home"] = (place / program).parent_path();
  std::string text;
  for (const auto& [key, value] : settings) {
    text += fmt::format("{} = {}\n", key, value);
  }
  const auto point_at_base = [=](const TreeEntry& entry) -> std::optional<std::string> {
    if (entry.name == kVenvFile && entry.type == TreeEntry::Type::kFile) {
      return text;
    }
    const bool leaves = entry.type == TreeEntry::Type::kLink &&
                        entry.name.starts_with("bin/python") &&
                        !stays_within(entry.name, entry.target);
    return leaves ? std::optional((place / program).string()) : std::nullopt;
  };
  const auto needed = [=, with_packages = settings["include-system-site-packages"] ==
                                          "true"](const path& name) {
    return venv_needs(name, program, python, among_system, with_packages);
  };
  return {{{{prefix, TreeSource::Links::kKeep, {}, point_at_base}, prefix},
           {{base, TreeSource::Links::kFollowWherePossible, needed}, place}},
          "VIRTUAL_ENV=" + prefix.string(),
          architecture_of_programs(interpreter.parent_path())};
}

}  // namespace

SoftwareEnvironment describe_environment(const path& prefix) {
  if (std::error_code unreadable; exists(prefix / kVenvFile, unreadable)) {
    return describe_venv(prefix);
  }
  if (std::error_code unreadable; !is_directory(prefix / "conda-meta", unreadable)) {
    throw InputError(
        "this is no conda environment or venv: it has neither conda-meta nor pyvenv.cfg");
  }
  // A base environment also holds the other environments, and the packages' archives.
  const auto is_own = [](const path& name) { return name != "envs" && name != "pkgs"; };
  return {{{{prefix, TreeSource::Links::kKeep, is_own}, prefix}},
          "CONDA_PREFIX=" + prefix.string(),
          architecture_of_programs(prefix / "bin")};
}

}  // namespace gridmarket::nodes
