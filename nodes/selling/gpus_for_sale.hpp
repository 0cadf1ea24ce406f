// The GPUs of this machine that node.toml puts up for sale.
#pragma once

#include "nodes/execution/gpus.hpp"
#include "nodes/finding.hpp"
#include "nodes/settings.hpp"

namespace gridmarket::nodes {

/// The lowest-numbered `gpus` that no instrument lends. None if jobs run on other machines. Throws
/// std::runtime_error if there are fewer.
std::vector<Gpu> gpus_for_sale(const NodeSettings& settings);

/// Adds `gpu`, if all are of one model, and the least `gpu_memory`.
void describe_gpus(const std::vector<Gpu>& gpus, Attributes& attributes);

Finding examine_gpus(const NodeSettings& settings);

}  // namespace gridmarket::nodes
