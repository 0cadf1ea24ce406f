// `gridmarket reserve`: books cores or instruments ahead, or changes a booking.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/notice.hpp"
#include "cli/trade/parts/job_options.hpp"
#include "cli/trade/parts/moment.hpp"
#include "nodes/control/client.hpp"
#include "nodes/control/reservation_requests.hpp"

namespace gridmarket::cli {
namespace {

constexpr formats::Range kCoresOfABooking{1, 1 << 24};

struct ReserveOptions {
  FolderOption folder;
  std::optional<std::string> length;
  std::optional<std::string> at;
  std::optional<std::string> cores;
  std::optional<std::string> units;
  std::optional<std::string> require;
  std::optional<std::string> bid;
  std::optional<std::string> change;
  std::vector<std::string> on;
};

Time next_second(Time time) {
  return std::chrono::ceil<std::chrono::seconds>(time);
}

nodes::ReserveRequest reserve_request(const ReserveOptions& options) {
  if (!options.change && !options.length) {
    throw InputError("say how long with --for, as in: gridmarket reserve --for 1h");
  }
  if (options.change && (options.require || !options.on.empty())) {
    throw InputError("a changed reservation stays where it is, so --require and --on do not apply");
  }
  if (options.change && !options.length && !options.at && !options.cores && !options.units) {
    throw InputError("say what to change, with --at, --for, --cores or --units");
  }
  nodes::ReserveRequest request{.sellers = peers_named(options.on)};
  read_option("--change", options.change,
              [&](const std::string& text) { request.change = parse_reservation_id(text); });
  read_option("--for", options.length, [&](const std::string& text) {
    formats::parse_into(text, request.length.emplace(), formats::kPositive);
  });
  read_option("--cores", options.cores, [&](const std::string& text) {
    formats::parse_into(text, request.cores.emplace(), kCoresOfABooking);
  });
  read_option("--units", options.units, [&](const std::string& text) {
    formats::parse_into(text, request.units.emplace(), kCoresOfABooking);
  });
  // Whole seconds, so that what is shown is what is booked.
  read_option("--at", options.at, [&](const std::string& text) {
    request.start = next_second(std::max(parse_moment(text), Time{1s}));
  });
  read_option("--require", options.require,
              [&](const std::string& text) { request.requirement = Requirement::parse(text); });
  parse_option("--bid", options.bid, request.bid, formats::kPositive);
  return request;
}

std::string what_is_booked(const nodes::ReservationRow& part) {
  const std::string_view plural = part.slot.units == 1 ? "" : "s";
  return part.instrument.empty() ? fmt::format("core{}", plural)
                                 : fmt::format("unit{} of {}", plural, part.instrument);
}

int run_reserve(const ReserveOptions& options) {
  const nodes::ReserveAnswer answer =
      nodes::ask(options.folder.path(), reserve_request(options)).at(0);
  if (answer.refusal) {
    const std::string instead =
        answer.earliest == kNever
            ? ""
            : "; the earliest start is " + format_moment(next_second(answer.earliest));
    print_notice(fmt::format("refused: {}{}", *answer.refusal, instead));
    return kFailure;
  }
  for (const nodes::ReservationRow& part : answer.parts) {
    print_notice(fmt::format("{} {} on {} from {} to {}, for {} credits", part.slot.units,
                             what_is_booked(part), part.node, format_moment(part.slot.period.start),
                             format_moment(part.slot.period.end), to_string(part.cost)));
  }
  fmt::print("{}\n", to_string(answer.parts.at(0).id));
  return kSuccess;
}

}  // namespace

Command reserve_command() {
  const auto options = std::make_shared<ReserveOptions>();
  return {
      .name = "reserve",
      .summary = "Book cores or instruments ahead, or change a booking; prints its ID",
      .example = "gridmarket reserve --for 1h --at +30m --cores 4",
      .options =
          {
              {"--for", "DURATION", "How long", &options->length},
              {"--at", "MOMENT", "From when (as soon as possible)", &options->at},
              {"--cores", "N", "On one machine, or on several if none has so many (1)",
               &options->cores},
              {"--units", "N", "Of an instrument, alone or with --cores", &options->units},
              {"--require", "EXPR", "What the seller or the instrument must be: 'memory >= 4GB'",
               &options->require},
              {"--on", "PEER,...", "Only these members", &options->on},
              {"--bid", "PRICE", "The most to pay for a core-second", &options->bid},
              {"--change", "ID", "Change this booking, or leave it as it is", &options->change},
              options->folder.option(),
          },
      .run = [options] { return run_reserve(*options); },
  };
}

}  // namespace gridmarket::cli
