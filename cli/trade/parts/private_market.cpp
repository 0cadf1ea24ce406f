#include "cli/trade/parts/private_market.hpp"

#include "nodes/handlers/handlers.hpp"
#include "nodes/log.hpp"

namespace gridmarket::cli {

PrivateMarket::PrivateMarket(const std::filesystem::path& settings_folder) {
  const nodes::NodeSettings owners = nodes::read_node_settings(settings_folder);
  nodes::NodeSettings settings = nodes::read_node_settings(folder());
  settings.name = owners.name;
  settings.attributes = owners.attributes;
  settings.limits = owners.limits;
  settings.cache_limit = owners.cache_limit;
  settings.gpus = owners.backend.runs_here ? owners.gpus : 0;
  settings.gpu_devices = owners.gpu_devices;
  settings.sandbox = owners.sandbox;
  settings.readable = owners.readable;
  settings.hidden = {weakly_canonical(absolute(settings_folder))};
  nodes::open_log(nodes::Verbosity::kWarnings);
  node_ = std::make_unique<nodes::Node>(
      nodes::StartOptions{.folder = folder(), .settings = std::move(settings), .listens = false},
      [] {});
  nodes::open_to_commands(*node_);
}

PrivateMarket::~PrivateMarket() = default;

std::filesystem::path PrivateMarket::keep_undelivered() const {
  std::filesystem::path kept = folder().string() + "-outputs";
  rename(node_->environment.folder.inbox(), kept);
  for (const auto& archive :
       std::vector<std::filesystem::path>(std::filesystem::directory_iterator(kept), {})) {
    rename(archive, archive.string() + ".tar");
  }
  permissions(kept, std::filesystem::perms::owner_all);
  return kept;
}

}  // namespace gridmarket::cli
