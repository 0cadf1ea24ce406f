// Reads a log in CSV, which has a named column for each property of a task.
#include <fmt/format.h>

#include <algorithm>

#include "formats/text/csv_rows.hpp"
#include "formats/text/decimal_mark.hpp"
#include "formats/text/numbers.hpp"
#include "market/matching/language/words.hpp"
#include "sims/scenario/limits.hpp"
#include "sims/traces/csv_header.hpp"
#include "sims/traces/trace_builder.hpp"

namespace gridmarket::sims {
namespace {

/// The decimal mark is learnt from this many rows, which are held until it is known.
constexpr std::size_t kRowsForDecimalMark = 10'000;

struct CsvLogRow {
  std::size_t line = 0;
  std::vector<std::string> cells;
};

class CsvLogReader {
 public:
  explicit CsvLogReader(formats::TextFile& file)
      : file_(file), header_(read_csv_header(file)), rows_(header_.separator), builder_(file) {}

  Trace read() {
    std::vector<CsvLogRow> held;
    while (mark_ == 0 && held.size() < kRowsForDecimalMark && next_row()) {
      learn_decimal_mark();
      held.push_back(row_);
    }
    for (CsvLogRow& row : held) {
      row_ = std::move(row);
      add_job();
    }
    while (next_row()) {
      learn_decimal_mark();
      add_job();
    }
    if (!header_.ignored.empty()) {
      builder_.trace().notices.push_back(fmt::format("{}: ignored the column{} '{}'", file_.name(),
                                                     header_.ignored.size() == 1 ? "" : "s",
                                                     fmt::join(header_.ignored, "', '")));
    }
    return builder_.finish();
  }

 private:
  /// Passes over empty rows, comments, and the header again where files were joined.
  bool next_row() {
    while (const auto line = file_.next_line()) {
      if (!rows_.within_row()) {
        row_.line = file_.line_number();
        if (line->starts_with('#') && line->find(header_.separator) == std::string_view::npos) {
          continue;
        }
      }
      bool ended = false;
      at_row([&] { ended = rows_.feed(*line); });
      if (ended && !std::ranges::all_of(rows_.cells(), &std::string::empty) &&
          rows_.cells() != header_.cells) {
        row_.cells = rows_.cells();
        return true;
      }
    }
    if (rows_.within_row()) {
      throw InputError("a quote is never closed").at(file_.place_of(row_.line));
    }
    return false;
  }

  template <class Action>
  void at_row(Action action) const {
    try {
      action();
    } catch (const InputError& error) {
      throw error.at(file_.place_of(row_.line));
    }
  }

  std::string_view cell(LogColumn column) const {
    const auto place = header_.places[static_cast<std::size_t>(column)];
    return place && *place < row_.cells.size() ? row_.cells[*place] : std::string_view{};
  }

  void learn_decimal_mark() {
    for (std::size_t i = 0; i < kLogColumns.size() && mark_ == 0; ++i) {
      const auto column = static_cast<LogColumn>(i);
      if (column != LogColumn::kUser && column != LogColumn::kRequires &&
          column != LogColumn::kId && column != LogColumn::kAfter) {
        mark_ = formats::decimal_mark_in(cell(column));
      }
    }
  }

  /// Without other evidence, a point is a decimal point. The exception is a file separated by
  /// semicolons, since the spreadsheets that write those group thousands with a point.
  char decimal_mark_for(std::string_view text) const {
    const bool plain = header_.separator != ';' && text.find(',') == std::string_view::npos;
    return mark_ == 0 && plain ? '.' : mark_;
  }

  template <class Value>
  void read_cell(LogColumn column, Value& value, formats::Range range = {}) const {
    const std::string_view text = cell(column);
    try {
      if (!text.empty()) {
        formats::parse_into(formats::with_decimal_point(text, decimal_mark_for(text)), value,
                            range);
      } else if (column == LogColumn::kSubmit || column == LogColumn::kLength) {
        throw InputError("is empty, and every job needs it");
      }
    } catch (const InputError& error) {
      throw error.at(kLogColumns[static_cast<std::size_t>(column)]);
    }
  }

  ScenarioTask read_task() {
    using enum LogColumn;
    formats::check_row_width(row_.cells, header_.cells.size(), header_.separator);
    ScenarioTask task;
    read_cell(kSubmit, task.submit);
    read_cell(kLength, task.length, formats::kPositive);
    read_cell(kCores, task.cores, {1, kMostCores});
    task.estimate = task.length;
    read_cell(kEstimate, task.estimate, formats::kPositive);
    read_cell(kDeadline, task.deadline);
    read_cell(kBudget, task.budget);
    read_cell(kBid, task.bid);
    if (task.deadline < task.submit) {
      throw InputError("deadline: is before submit; it is a time on the same clock, not a span");
    }
    Bytes input;
    Bytes output;
    read_cell(kInputSize, input);
    read_cell(kOutputSize, output);
    try {
      task.spec = builder_.spec(row_.line, cell(kRequires), input, output);
    } catch (const InputError& error) {
      throw error.at("requires");
    }
    return task;
  }

  /// Recognises a spreadsheet's row of sums. Its length tells it from a job of the user "total".
  bool is_total_row() {
    const std::string label = folded(cell(LogColumn::kUser));
    const std::vector<ScenarioTask>& jobs = builder_.trace().tasks;
    if (totalled_ || (label != "total" && label != "totals" && label != "sum")) {
      return false;
    }
    totalled_ = true;
    Duration length{};
    read_cell(LogColumn::kLength, length);
    double sum = 0;
    for (const ScenarioTask& job : jobs) {
      sum += to_seconds(job.length);
    }
    return !jobs.empty() && std::abs(sum - to_seconds(length)) < 0.01;
  }

  void add_job() {
    const std::string_view user = cell(LogColumn::kUser);
    at_row([&] {
      if (is_total_row()) {
        builder_.trace().notices.push_back(file_.place_of(row_.line) + ": ignored a row of totals");
        return;
      }
      builder_.add(user.empty() ? kUnknownUser : user, read_task());
      if (Money value; !cell(LogColumn::kValue).empty()) {
        read_cell(LogColumn::kValue, value);
        builder_.set_value(value);
      }
      if (header_.places[static_cast<std::size_t>(LogColumn::kAfter)]) {
        builder_.set_dependencies(row_.line, cell(LogColumn::kId), cell(LogColumn::kAfter));
      }
    });
  }

  formats::TextFile& file_;
  CsvHeader header_;
  formats::CsvRows rows_;
  TraceBuilder builder_;
  CsvLogRow row_;
  char mark_ = 0;
  /// Only the first row with such a label is tested, so that reading stays linear.
  bool totalled_ = false;
};

}  // namespace

Trace read_csv_log(formats::TextFile& file) {
  return CsvLogReader(file).read();
}

}  // namespace gridmarket::sims
