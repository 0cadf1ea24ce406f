#include "sims/traces/csv_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/settings/setting.hpp"
#include "formats/text/csv_rows.hpp"

namespace gridmarket::sims {
namespace {

constexpr std::size_t kNeededColumns = 3;

struct HeaderCandidate {
  CsvHeader header;
  std::size_t line = 0;
  std::size_t recognised = 0;
  std::string repeated;
};

HeaderCandidate try_as_header(std::string_view line, std::size_t number, char separator) {
  formats::CsvRows rows(separator);
  rows.feed(line);
  HeaderCandidate candidate{.header = {separator, rows.cells()}, .line = number};
  for (std::size_t place = 0; place < rows.cells().size(); ++place) {
    const std::string& cell = rows.cells()[place];
    const auto named = [&](std::string_view name) { return formats::same_key(name, cell); };
    const auto column = std::ranges::find_if(kLogColumns, named);
    if (column == kLogColumns.end()) {
      candidate.header.ignored.push_back(cell);
    } else if (auto& known = candidate.header.places.at(column - kLogColumns.begin())) {
      candidate.repeated = cell;
    } else {
      known = place;
      ++candidate.recognised;
    }
  }
  std::erase(candidate.header.ignored, "");
  return candidate;
}

std::optional<std::string_view> missing_column(const CsvHeader& header) {
  for (std::size_t column = 0; column < kNeededColumns; ++column) {
    if (!header.places[column]) {
      return kLogColumns[column];
    }
  }
  return std::nullopt;
}

}  // namespace

CsvHeader read_csv_header(formats::TextFile& file) {
  HeaderCandidate best{.line = 1};
  for (std::size_t row = 0; row <= formats::kMostTitleRows; ++row) {
    const auto line = file.next_line();
    if (!line) {
      break;
    }
    for (const char separator : formats::kCsvSeparators) {
      HeaderCandidate candidate = try_as_header(*line, file.line_number(), separator);
      if (!missing_column(candidate.header)) {
        if (!candidate.repeated.empty()) {
          throw InputError(fmt::format("two columns are named '{}'", candidate.repeated))
              .at(file.place());
        }
        return std::move(candidate.header);
      }
      if (candidate.recognised > best.recognised) {
        best = std::move(candidate);
      }
    }
  }
  const std::string fault =
      best.recognised == 0 ? "no row names the columns"
                           : fmt::format("no column is named '{}'", *missing_column(best.header));
  throw InputError(fault + "; a CSV log needs a header with user, submit and length")
      .at(file.place_of(best.line));
}

}  // namespace gridmarket::sims
