// What a node's owner decides, in node.toml.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/settings/setting.hpp"
#include "market/matching/attributes.hpp"
#include "market/rules.hpp"
#include "market/values/money.hpp"
#include "nodes/execution/backend.hpp"
#include "nodes/instruments.hpp"
#include "nodes/system/endpoint.hpp"

namespace gridmarket::nodes {

struct NodeSettings {
  /// Used only at the first start. The default is the host's name.
  std::optional<std::string> name;
  std::optional<Endpoint> listen;
  std::optional<Endpoint> advertise;
  std::string site;
  /// The member that auctions this node's cores while it is up. If empty, this node does that
  /// itself.
  std::string meta_broker;
  Attributes attributes;

  /// The default is all that the back end has.
  std::optional<int> cores;
  /// The default is the machine's memory, in proportion to the cores for sale.
  std::optional<Bytes> memory;
  /// How many GPUs are for sale, and the folder with their device files.
  int gpus = 0;
  std::string gpu_devices = "/dev";
  Price price = Price::from_credits(1);
  std::optional<Price> max_price;
  /// The limits on each job, except for cores and memory, which the job buys.
  Limits limits;
  /// The room for shared files: for those of buyers, and again for copies of its own.
  Bytes cache_limit{std::int64_t{32} << 30};
  std::vector<std::string> sell_to;
  /// The members whose jobs may make outgoing connections.
  std::vector<std::string> network;
  Instruments instruments;

  Price ceiling = Price::from_credits(10);
  std::vector<std::string> buy_from;
  Money credit_limit = Money::from_credits(3'600'000);
  Duration overtime = 10min;
  Duration keep_finished = 30 * 24h;
  Duration keep_ledger = 365 * 24h;

  Backend backend;
  bool sandbox = true;
  std::vector<std::filesystem::path> readable;
  /// Folders that jobs never see, besides the node's own. No key of node.toml sets this.
  std::vector<std::filesystem::path> hidden;
  Rules rules;
  /// What the node runs in place of a part of its preset, in words for its log; or empty.
  std::string substitution;
};

/// Reads the folder's node.toml, if any. The top-level keys in `changes` override it. Throws
/// InputError.
NodeSettings read_node_settings(const std::filesystem::path& folder,
                                const formats::Setting& changes = {});

/// Writes those keys into node.toml, and leaves its other lines as they are.
void amend_node_settings(const std::filesystem::path& folder, const formats::Setting& changes);

}  // namespace gridmarket::nodes
