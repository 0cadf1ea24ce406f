#include "nodes/sharing/job_trees.hpp"

#include <fmt/format.h>

#include <ranges>

#include "nodes/execution/job.hpp"
#include "nodes/execution/mount_places.hpp"
#include "nodes/sharing/environment.hpp"
#include "nodes/staging/archive_rules.hpp"

namespace gridmarket::nodes {
namespace {

class JobTrees {
 public:
  JobTrees(SubmitRequest& request, SharedSources& sources, const std::function<void()>& heartbeat)
      : request_(request),
        command_(request.command_spec),
        sources_(sources),
        heartbeat_(heartbeat) {}

  void add_shared(const InputFile& shared) {
    const std::filesystem::path name = confined(shared.name);
    const auto refuse_clash = [&](const std::filesystem::path& other) {
      if (is_within(name, other) || is_within(other, name)) {
        throw InputError(fmt::format("'{}' is in the job's folder already", other.string()));
      }
    };
    std::ranges::for_each(request_.inputs, refuse_clash, &InputFile::name);
    for (const std::vector<InputFile>& own : request_.item_inputs) {
      std::ranges::for_each(own, refuse_clash, &InputFile::name);
    }
    for (const SharedTree& tree : command_.trees) {
      refuse_clash(tree.link);
    }
    for (const std::string& output : command_.outputs) {
      if (is_within(output, name)) {
        throw InputError(fmt::format("it is read-only, so '{}' cannot be an output", output));
      }
    }
    const std::filesystem::path place = std::filesystem::path(kMountFolder) / "shared" / name;
    const std::string key = "shared " + shared.source;
    check_place(place);
    add(key, sources_.share(key, {shared.source}, heartbeat_), place, name);
  }

  void add_environment(const std::filesystem::path& prefix) {
    const SoftwareEnvironment environment = describe_environment(prefix);
    require(environment.architecture);
    for (const auto& [source, place] : environment.parts) {
      const std::string key = fmt::format("with {} {}", prefix.string(), place);
      check_place(place);
      add(key, sources_.share(key, source, heartbeat_), place);
    }
    set_default(environment.variable);
    set_default(fmt::format("PATH={}", kDefaultPath))
        .insert(std::string_view("PATH=").size(), (prefix / "bin:").string());
  }

  void add_image(const std::string& image) {
    const std::string key = "image " + image;
    check_place("/");
    const SharedSource source = sources_.share_image(key, image, heartbeat_);
    require(source.image.architecture);
    add(key, source, "/");
    for (const std::string& variable : source.image.variables) {
      set_default(variable);
    }
  }

  std::optional<std::string> architecture;

 private:
  /// Before the files are copied, which may take long.
  void check_place(const std::string& place) const {
    CommandSpec trial{.trees = command_.trees};
    trial.trees.push_back({hash_of(""), place});
    trial.check_trees();
  }

  void add(const std::string& key, const SharedSource& source, const std::string& place,
           const std::string& link = "") {
    command_.trees.push_back({source.scan.tree, place, link});
    // By its path, since a seller that has an earlier version has most of this one.
    request_.plan.shared.push_back(content_blob_of(hash_of(key)));
    request_.spec.input.count += source.scan.room.count;
  }

  void require(const std::string& needed) {
    if (!needed.empty() && std::exchange(architecture, needed).value_or(needed) != needed) {
      throw InputError(fmt::format("it is for {}, unlike the job's other software", needed));
    }
  }

  /// Returns the variable of that name, which is the job's own if it has one.
  std::string& set_default(const std::string& variable) {
    const std::string name = variable.substr(0, variable.find('=') + 1);
    const auto own = std::ranges::find_if(
        command_.environment, [&](const std::string& each) { return each.starts_with(name); });
    return own != command_.environment.end() ? *own : command_.environment.emplace_back(variable);
  }

  SubmitRequest& request_;
  CommandSpec& command_;
  SharedSources& sources_;
  const std::function<void()>& heartbeat_;
};

}  // namespace

std::optional<std::string> add_trees(SubmitRequest& request, SharedSources& sources,
                                     const std::function<void()>& heartbeat) {
  JobTrees trees(request, sources, heartbeat);
  std::string option;
  try {
    for (const InputFile& shared : request.shared) {
      option = "--shared " + shared.name;
      trees.add_shared(shared);
    }
    // The first that was named ends up first on the PATH.
    for (const std::string& prefix : std::views::reverse(request.with)) {
      option = "--with " + prefix;
      trees.add_environment(prefix);
    }
    if (!request.image.empty()) {
      option = "--image " + request.image;
      trees.add_image(request.image);
    }
  } catch (const InputError& error) {
    throw error.at(option);
  }
  return trees.architecture;
}

}  // namespace gridmarket::nodes
