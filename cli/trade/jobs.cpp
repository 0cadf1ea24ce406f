// `gridmarket jobs`: lists this node's jobs, or the tasks and history of one.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/trade/parts/row_printer.hpp"
#include "nodes/control/client.hpp"
#include "nodes/handlers/job_view.hpp"

namespace gridmarket::cli {
namespace {

struct JobsOptions {
  std::vector<Option> options() {
    std::vector<Option> all = printer.options();
    all.push_back({"ID", "", "One job's items, or one task's history", &id});
    return all;
  }

  ListingOptions printer;
  std::optional<std::string> id;
};

const std::vector<std::string> kStepColumns{"time", "state", "node", "reason"};

Cell name_or_nothing(const std::string& name) {
  return name.empty() ? Cell{} : Cell{name};
}

std::vector<Cell> cells_of(const nodes::StepRow& step) {
  return {step.time, std::string(to_string(step.state)), name_or_nothing(step.node), step.reason};
}

std::vector<Cell> cells_of(const nodes::JobRow& row) {
  return {nodes::task_name(row.job, row.item),
          std::string(to_string(row.state)),
          name_or_nothing(row.node),
          row.exit_code ? Cell{std::int64_t{*row.exit_code}} : Cell{},
          std::int64_t{row.attempts},
          row.cost,
          row.reservation == kNoReservation ? Cell{} : Cell{to_string(row.reservation)},
          row.elapsed ? Cell{to_seconds(*row.elapsed)} : Cell{},
          row.used ? Cell{to_seconds(row.used->cpu)} : Cell{},
          row.used ? Cell{row.used->max_rss.count} : Cell{},
          name_or_nothing(row.name),
          row.reason};
}

void add_for_people(RowPrinter& printer, const nodes::JobRow& row) {
  std::vector<Cell> cells = cells_of(row);
  if (row.count > 1) {
    cells[0] = fmt::format("{}[{}-{}]", fmt::underlying(row.job), *row.item, *row.last_item);
    cells[4] = Cell{};
  }
  if (row.used) {
    cells[9] = to_string(row.used->max_rss);
  }
  printer.add(cells);
}

void add_each_item(RowPrinter& printer, const nodes::JobRow& row) {
  std::vector<Cell> cells = cells_of(row);
  cells.emplace_back(json_list(row.command));
  cells.emplace_back(json_list(row.outputs));
  if (!row.history.empty()) {
    std::vector<std::string> steps;
    steps.reserve(row.history.size());
    for (const nodes::StepRow& step : row.history) {
      steps.push_back(json_object(kStepColumns, cells_of(step)));
    }
    cells.emplace_back(RawJson{fmt::format("[{}]", fmt::join(steps, ", "))});
  }
  printer.add(cells);
  for (std::uint32_t next = 1; next < row.count; ++next) {
    cells[0] = nodes::task_name(row.job,
                                *row.item + (*row.last_item - *row.item) / (row.count - 1) * next);
    printer.add(cells);
  }
}

void print_history(const std::vector<nodes::StepRow>& history) {
  fmt::print("\n");
  RowPrinter printer(kStepColumns, false);
  for (const nodes::StepRow& step : history) {
    printer.add(cells_of(step));
  }
  printer.finish();
}

int run_jobs(const JobsOptions& options) {
  const bool json = options.printer.json;
  std::vector<std::string> columns{"id",          "state",   "node",        "exit_code",
                                   "attempts",    "cost",    "reservation", "elapsed",
                                   "cpu_seconds", "max_rss", "name",        "reason"};
  if (json) {
    columns.insert(columns.end(), {"command", "outputs", "history"});
  }
  RowPrinter printer(std::move(columns), json);
  std::vector<nodes::StepRow> history;
  const nodes::JobsRequest request{
      .id = options.id, .summary = !json && !options.id, .details = json};
  nodes::ask(options.printer.folder.path(), request, [&](const nodes::JobRow& row) {
    (json ? add_each_item : add_for_people)(printer, row);
    history = row.history;
  });
  printer.finish();
  if (!json && !history.empty()) {
    print_history(history);
  }
  return kSuccess;
}

}  // namespace

Command jobs_command() {
  const auto options = std::make_shared<JobsOptions>();
  return {
      .name = "jobs",
      .summary = "List your jobs, with why each waits or failed",
      .example = "gridmarket jobs 7",
      .options = options->options(),
      .run = [options] { return run_jobs(*options); },
  };
}

}  // namespace gridmarket::cli
