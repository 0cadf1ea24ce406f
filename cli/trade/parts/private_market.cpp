#include "cli/trade/parts/private_market.hpp"

#include <cstdlib>

#include "nodes/log.hpp"
#include "nodes/node.hpp"

namespace gridmarket::cli {

PrivateMarket::TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "gridmarket-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  path = name;
}

PrivateMarket::TemporaryFolder::~TemporaryFolder() {
  std::error_code left_to_the_system;
  remove_all(path, left_to_the_system);
}

PrivateMarket::PrivateMarket(const std::filesystem::path& settings_folder) {
  const nodes::NodeSettings owners = nodes::read_node_settings(settings_folder);
  nodes::NodeSettings settings = nodes::read_node_settings(folder());
  settings.name = owners.name;
  settings.attributes = owners.attributes;
  settings.limits = owners.limits;
  settings.sandbox = owners.sandbox;
  settings.readable = owners.readable;
  settings.hidden = {weakly_canonical(absolute(settings_folder))};
  nodes::open_log(nodes::Verbosity::kWarnings);
  node_ = std::make_unique<nodes::Node>(
      nodes::Opening{.folder = folder(), .settings = std::move(settings), .listens = false}, [] {});
  node_->open_to_commands();
}

PrivateMarket::~PrivateMarket() = default;

}  // namespace gridmarket::cli
