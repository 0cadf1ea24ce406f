#include "cli/simulate/study_on_grid/consignment.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

namespace gridmarket::cli {
namespace {

/// Some seconds of simulation: far more than a job takes to start, and little to lose.
constexpr std::size_t kTasksInABatch = 1'000'000;
constexpr std::size_t kMostRunsInABatch = 2'000;

/// Returns its path in the job's folder. It keeps its name, by which a log's format may be known.
std::string send_along(const std::filesystem::path& file, std::vector<nodes::InputFile>& inputs) {
  if (!is_regular_file(file)) {
    throw InputError("only a plain file can be sent to the grid").at(file.string());
  }
  const std::string source = canonical(file);
  const auto sent = std::ranges::find(inputs, source, &nodes::InputFile::source);
  if (sent != inputs.end()) {
    return sent->name;
  }
  inputs.push_back({source, fmt::format("files/{}/{}", inputs.size(), file.filename().string())});
  return inputs.back().name;
}

std::string trace_change(const std::string& log) {
  std::ostringstream setting;
  setting << "workload.trace=" << std::quoted(log);
  return setting.str();
}

ConsignedCase consign_case(const sims::Study& study, std::size_t which,
                           std::vector<nodes::InputFile>& inputs) {
  ConsignedCase consigned{study.design().name_of(which), study.changes_of(which).settings};
  if (const auto files = study.inputs_of(which); files.size() > 1) {
    consigned.settings.push_back(trace_change(send_along(files.back(), inputs)));
  }
  // It stands for --trace, which comes before every setting.
  if (const auto& trace = study.changes().trace) {
    consigned.settings.insert(consigned.settings.begin(), trace_change(trace->filename()));
  }
  return consigned;
}

}  // namespace

Consignment consign(const sims::Study& study, std::span<const sims::RunId> runs, std::size_t cores,
                    std::vector<nodes::InputFile>& inputs) {
  Consignment consignment{.scenario = send_along(study.first().inputs.front(), inputs),
                          .preset = study.changes().preset,
                          .first_seed = study.seed_of({})};
  for (std::size_t which = 0; which < study.design().case_count(); ++which) {
    consignment.cases.push_back(consign_case(study, which, inputs));
  }
  const std::size_t share = (runs.size() + cores - 1) / cores;
  const std::size_t size =
      std::min({share, kTasksInABatch / (study.most_tasks() + 1) + 1, kMostRunsInABatch});
  while (!runs.empty()) {
    const auto batch = runs.first(std::min(size, runs.size()));
    consignment.batches.emplace_back(batch.begin(), batch.end());
    runs = runs.subspan(batch.size());
  }
  return consignment;
}

BatchOutcomes perform_batch(const Consignment& consignment, std::size_t batch) {
  const sims::ScenarioSource source(consignment.scenario);
  BatchOutcomes outcomes;
  for (const sims::RunId run : consignment.batches.at(batch)) {
    const auto& [name, settings] = consignment.cases.at(run.which);
    const sims::Changes changes{.preset = consignment.preset, .settings = settings};
    outcomes.push_back(encode_outcome(
        perform_run(source, changes, run, consignment.first_seed + run.repeat, name)));
  }
  return outcomes;
}

}  // namespace gridmarket::cli
