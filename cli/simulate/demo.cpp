// `gridmarket demo`: reruns the DIRSS-G paper's experiment.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/simulate/scenario_options.hpp"
#include "cli/simulate/study_folder.hpp"
#include "sims/report/paper_report.hpp"

namespace gridmarket::cli {
namespace {

struct DemoOptions {
  std::optional<std::string> out;
  bool json = false;
};

int run_demo(const DemoOptions& options) {
  const sims::Study study = sims::paper_study();
  std::optional<StudyFolder> folder;
  if (options.out) {
    folder.emplace(*options.out, "demo", kStudyFiles<sims::paper_page>, sims::Inputs{});
  }
  const sims::Findings findings = conduct_with_progress(study, sims::on_threads(), nullptr);
  if (folder) {
    folder->publish(findings);
  }
  if (options.json) {
    fmt::print("{}", findings_json(findings));
    return kSuccess;
  }
  fmt::print("{}", paper_text(findings));
  if (folder) {
    print_report_path(*options.out);
  } else {
    fmt::print("Add --out DIR for a report with the paper's figures.\n");
  }
  return kSuccess;
}

}  // namespace

Command demo_command() {
  const auto options = std::make_shared<DemoOptions>();
  return {
      .name = "demo",
      .summary = "Rerun the DIRSS-G experiment, beside the paper's figures",
      .example = "gridmarket demo --out out/dirssg",
      .options =
          {
              {"--out", "DIR", "Write the report and the CSV files here", &options->out},
              {"--json", "", "Print one JSON array, as study does", &options->json},
          },
      .run = [options] { return run_demo(*options); },
  };
}

}  // namespace gridmarket::cli
