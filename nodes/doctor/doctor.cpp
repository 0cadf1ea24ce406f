#include "nodes/doctor/doctor.hpp"

#include <ranges>

#include "nodes/doctor/reach.hpp"
#include "nodes/execution/local_executor.hpp"
#include "nodes/selling/gpus_for_sale.hpp"
#include "nodes/sharing/image.hpp"

namespace gridmarket::nodes {
namespace {

Finding examine_sandbox(const NodeSettings& settings) {
  using enum Finding::Grade;
  if (!settings.sandbox) {
    return {"sandbox", kWarning, "it is off, so a job can do whatever this user can",
            "take 'sandbox = false' out of node.toml"};
  }
  if (!settings.backend.runs_here) {
    return {"sandbox", kOk, "not used here: each machine that runs a job checks its own"};
  }
  const SandboxSettings trial{std::filesystem::temp_directory_path(), settings.readable};
  if (const auto trouble = check_sandbox(trial)) {
    return {"sandbox", settings.cores == 0 ? kWarning : kFailed, trouble->cause, trouble->remedy};
  }
  return {"sandbox", kOk, "it starts"};
}

}  // namespace

std::vector<Finding> diagnose(const std::filesystem::path& folder) {
  const NodeSettings settings = read_node_settings(folder);
  std::vector<Finding> findings = examine_reach(folder, settings);
  findings.insert(findings.begin(), examine_sandbox(settings));
  findings.push_back(examine_image_tools());
  findings.push_back(examine_gpus(settings));
  for (const std::string_view name : backend_names() | std::views::drop(1)) {
    if (name != settings.backend.name) {
      findings.push_back({std::string(name), Finding::Grade::kOk, "not used"});
    } else if (settings.backend.check) {
      findings.push_back(settings.backend.check(settings.limits));
    }
  }
  return findings;
}

}  // namespace gridmarket::nodes
