#include "nodes/selling/gpus_for_sale.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gridmarket::nodes {

std::vector<Gpu> gpus_for_sale(const NodeSettings& settings) {
  if (settings.gpus == 0 || !settings.backend.runs_here) {
    return {};
  }
  std::vector<Gpu> gpus = find_gpus();
  std::erase_if(gpus, [&](const Gpu& gpu) {
    const std::string file =
        std::filesystem::path(settings.gpu_devices) / fmt::format("nvidia{}", gpu.number);
    return !std::filesystem::exists(file) ||
           std::ranges::any_of(settings.instruments.devices, [&](const auto& instrument) {
             return std::ranges::count(instrument.second, file) > 0;
           });
  });
  if (std::ssize(gpus) < settings.gpus) {
    throw std::runtime_error(
        fmt::format("node.toml has gpus = {}, and {} have a file in {} that no instrument lends",
                    settings.gpus, gpus.size(), settings.gpu_devices));
  }
  gpus.resize(settings.gpus);
  return gpus;
}

void describe_gpus(const std::vector<Gpu>& gpus, Attributes& attributes) {
  if (gpus.empty()) {
    return;
  }
  if (std::ranges::count(gpus, gpus.front().model, &Gpu::model) == std::ssize(gpus)) {
    attributes.set("gpu", gpus.front().model);
  }
  attributes.set("gpu_memory", std::ranges::min(gpus, {}, &Gpu::memory).memory);
}

Finding examine_gpus(const NodeSettings& settings) {
  using enum Finding::Grade;
  if (!settings.backend.runs_here) {
    return {"gpus", kOk, fmt::format("it sells {} of the cluster's", settings.gpus)};
  }
  try {
    if (settings.gpus > 0) {
      return {"gpus", kOk, fmt::format("it sells {}", gpus_for_sale(settings).size())};
    }
    return {"gpus", kOk,
            fmt::format("it has {}, and sells none until node.toml sets gpus", find_gpus().size())};
  } catch (const std::runtime_error& error) {
    return settings.gpus == 0
               ? Finding{"gpus", kOk, "none found"}
               : Finding{"gpus", kFailed, error.what(),
                         "see that nvidia-smi works for this user, or lower gpus in node.toml"};
  }
}

}  // namespace gridmarket::nodes
