#include "cli/trade/parts/array_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/find.hpp>

#include "formats/text/csv_table.hpp"
#include "nodes/jobs/placeholders.hpp"

namespace gridmarket::cli {
namespace {

constexpr std::size_t kLargestLineFile = 64 << 20;
constexpr std::size_t kMostLines = 1'000'000;

std::uint32_t parse_count(std::string_view text, int least) {
  int count = 0;
  formats::parse_into(text, count, {.least = static_cast<double>(least)});
  return count;
}

/// N, FIRST-LAST or FIRST-LAST:STEP
nodes::NumberRun parse_number_run(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string_view range = text.substr(0, colon);
  const std::size_t dash = range.find('-');
  if (range.empty() || dash == 0 || range.ends_with('-') ||
      (dash == std::string_view::npos && colon != std::string_view::npos)) {
    throw InputError(
        fmt::format("'{}' is not FIRST-LAST, such as 1-1000, or a list such as 1-99:2,200", text));
  }
  const std::uint32_t first = parse_count(range.substr(0, dash), 0);
  const std::uint32_t last = parse_count(range.substr(dash + 1), 0);
  const std::uint32_t step =
      colon == std::string_view::npos ? 1 : parse_count(text.substr(colon + 1), 1);
  return {first, step, last < first ? 0 : (last - first) / step + 1};
}

/// The same numbers in rising order, and each once.
std::vector<nodes::NumberRun> merge_number_runs(const std::vector<nodes::NumberRun>& runs) {
  std::vector<std::uint32_t> numbers;
  for (const nodes::NumberRun& run : runs) {
    for (std::uint32_t place = 0; place < run.count; ++place) {
      numbers.push_back(run.first + place * run.step);
    }
  }
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  std::vector<nodes::NumberRun> merged;
  for (const std::uint32_t number : numbers) {
    if (!merged.empty() && merged.back().count == 1) {
      merged.back().step = number - merged.back().first;
    }
    if (!merged.empty() && number == merged.back().last() + merged.back().step) {
      ++merged.back().count;
    } else {
      merged.push_back({number});
    }
  }
  return merged;
}

void make_array_of_numbers(nodes::SubmitRequest& request, std::string_view text) {
  if (const std::size_t cap = text.find('%'); cap != std::string_view::npos) {
    request.plan.max_running = parse_count(text.substr(cap + 1), 1);
    text = text.substr(0, cap);
  }
  std::vector<nodes::NumberRun> runs;
  std::uint64_t count = 0;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    count += runs.emplace_back(parse_number_run(text.substr(start, end - start))).count;
    if (runs.back().count == 0 || count > nodes::kMostItems) {
      throw InputError(fmt::format("an array has from 1 to {} items", nodes::kMostItems));
    }
    start = end + 1;
  }
  runs = runs.size() > 1 ? merge_number_runs(runs) : runs;
  request.submission.count = 0;
  for (const nodes::NumberRun& run : runs) {
    request.submission.count += run.count;
  }
  request.command_spec.array = nodes::ArrayKind::kNumbers;
  request.command_spec.first = runs.front().first;
  // A plain range needs no list, and so can go to older sellers too.
  if (runs.size() > 1 || runs.front().step > 1) {
    request.command_spec.numbers = std::move(runs);
  }
}

formats::TextFile open_item_file(const std::string& file) {
  return formats::TextFile(file == "-" ? "/dev/stdin" : file, kLargestLineFile);
}

/// `next` gives each line, and then nothing. `noun` is what the file calls one.
void make_array_of(nodes::SubmitRequest& request, const std::string& file, std::string_view noun,
                   const std::function<std::optional<std::string>()>& next) {
  auto lines = std::make_shared<std::vector<std::string>>();
  while (std::optional<std::string> line = next()) {
    if (lines->size() == kMostLines) {
      throw InputError(fmt::format("has over {} {}s", kMostLines, noun)).at(file);
    }
    if (!line->empty()) {
      lines->push_back(std::move(*line));
    }
  }
  if (lines->empty()) {
    throw InputError(fmt::format("has no {}s", noun)).at(file);
  }
  request.command_spec.array = nodes::ArrayKind::kLines;
  request.command_spec.first = 1;
  request.submission.count = static_cast<std::uint32_t>(lines->size());
  request.submission.lines = std::move(lines);
}

void make_array_of_lines(nodes::SubmitRequest& request, const std::string& file) {
  formats::TextFile text = open_item_file(file);
  make_array_of(request, file, "line", [&] {
    const std::optional<std::string_view> line = text.next_line();
    return line ? std::optional<std::string>(*line) : std::nullopt;
  });
}

/// `words` are all those in which a column may be named.
void make_array_of_rows(nodes::SubmitRequest& request, const std::vector<std::string>& words,
                        const std::string& file) {
  formats::TextFile text = open_item_file(file);
  const std::string all_words = fmt::format("{}", fmt::join(words, "\n"));
  const auto use_of = [&](const std::string& name) {
    return boost::ifind_first(all_words, '{' + name + '}');
  };
  formats::CsvTable table(text,
                          [&](const std::string& name) { return !name.empty() && use_of(name); });
  const std::string header = table.place();
  // A column takes the command's spelling, if that differs only in case and is no other column's.
  std::vector<std::string>& columns = request.command_spec.columns = table.columns();
  for (std::string& name : columns) {
    if (const auto use = use_of(name);
        use && all_words.find('{' + name + '}') == std::string::npos) {
      const std::string spelling(use.begin() + 1, use.end() - 1);
      name = std::ranges::count(columns, spelling) == 0 ? spelling : name;
    }
  }
  make_array_of(request, file, "row", [&]() -> std::optional<std::string> {
    const auto cells = table.next_row();
    if (!cells) {
      return std::nullopt;
    }
    std::string line =
        fmt::format("{}", fmt::join(*cells, std::string_view(&nodes::kCellSeparator, 1)));
    if (std::ranges::count(line, nodes::kCellSeparator) >= std::ssize(*cells)) {
      throw InputError("a cell holds the control character 0x1F").at(table.place());
    }
    return line;
  });
  try {
    const nodes::Placeholders placeholders(request.command_spec);
    for (const std::string& word : words) {
      placeholders.appear_in(word);
    }
  } catch (const InputError& error) {
    throw error.at(header);
  }
}

std::vector<std::string> words_of_job(const JobOptions& job) {
  std::vector<std::string> words{job.checkpoint.value_or(""), job.standard_input.value_or("")};
  for (const auto* list : {&job.command, &job.inputs, &job.outputs, &job.environment}) {
    words.insert(words.end(), list->begin(), list->end());
  }
  return words;
}

}  // namespace

std::vector<Option> ArrayOptions::options() {
  return {
      {"--array", "NUMBERS", "A task for each number, which {} stands for: 1-1000, 1-99:2,200%10",
       &numbers},
      {"--each-line", "FILE", "A task for each line, which {} stands for", &each_line},
      {"--each-row", "FILE", "A task for each row of a CSV file; {NAME} stands for that column",
       &each_row},
      {"--placeholder", "TEXT", "What stands for the item, in place of {}", &placeholder},
      {"--max-running", "N", "The most items to run at once", &max_running},
      {"--max-failures", "N", "Start no more items once this many have failed", &max_failures},
  };
}

void ArrayOptions::apply(const JobOptions& job, nodes::SubmitRequest& request) const {
  const int sources = (numbers ? 1 : 0) + (each_line ? 1 : 0) + (each_row ? 1 : 0);
  if (sources > 1) {
    throw InputError("give only one of --array, --each-line and --each-row");
  }
  if (sources == 0) {
    if (placeholder || max_running || max_failures) {
      throw InputError(fmt::format("{} needs --array, --each-line or --each-row",
                                   placeholder   ? "--placeholder"
                                   : max_running ? "--max-running"
                                                 : "--max-failures"));
    }
    return;
  }
  nodes::CommandSpec& command = request.command_spec;
  read_option("--placeholder", placeholder, [&](const std::string& text) {
    if (text.empty()) {
      throw InputError("give the text that is to stand for the item");
    }
    command.placeholder = text;
  });
  // Older sellers do not fill in variables, and naming the placeholder keeps the job from them.
  const auto has_mark = [](const std::string& variable) {
    return variable.find(nodes::kItemMark) != std::string::npos;
  };
  if (!placeholder && std::ranges::any_of(job.environment, has_mark)) {
    command.placeholder = nodes::kItemMark;
  }
  read_option("--array", numbers, std::bind_front(make_array_of_numbers, std::ref(request)));
  read_option("--each-line", each_line, std::bind_front(make_array_of_lines, std::ref(request)));
  read_option("--each-row", each_row,
              std::bind_front(make_array_of_rows, std::ref(request), words_of_job(job)));
  read_option("--max-running", max_running,
              [&](const std::string& text) { request.plan.max_running = parse_count(text, 1); });
  read_option("--max-failures", max_failures,
              [&](const std::string& text) { request.plan.max_failures = parse_count(text, 1); });
  request.plan.flat_outputs = job.output_folder.has_value();
}

}  // namespace gridmarket::cli
