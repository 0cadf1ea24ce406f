#include "nodes/handlers/checks.hpp"

#include <fmt/format.h>

#include "formats/text/text_file.hpp"
#include "market/input_error.hpp"
#include "nodes/jobs/placeholders.hpp"
#include "protocols/range_check.hpp"

namespace gridmarket::nodes {
namespace {

std::vector<Party> members_named(const Roster& roster, const std::vector<std::string>& names,
                                 std::string_view place) {
  std::vector<Party> parties;
  parties.reserve(names.size());
  try {
    for (const std::string& name : names) {
      parties.push_back(roster.named(name).party);
    }
  } catch (const InputError& error) {
    throw error.at(place);
  }
  return parties;
}

bool has_no_nul(std::string_view word) {
  return word.find('\0') == std::string_view::npos;
}

void check_array_fields(const SubmitRequest& request) {
  const Submission& job = request.submission;
  const ArrayKind array = request.command_spec.array;
  check_field("count", job.count >= 1 && job.count <= (array == ArrayKind::kNone ? 1 : kMostItems),
              fmt::format("1, or for an array from 1 to {}", kMostItems));
  check_field("lines",
              (job.lines ? job.lines->size() : 0) == (array == ArrayKind::kLines ? job.count : 0),
              "`count` long in an array of lines, and otherwise absent");
  const auto is_line = [](const std::string& line) {
    return line.size() <= formats::kLongestLine && has_no_nul(line);
  };
  check_field("lines", !job.lines || std::ranges::all_of(*job.lines, is_line),
              "short, and without NUL");
  const CommandSpec& command = request.command_spec;
  std::uint64_t numbered = 0;
  std::uint64_t least = 0;
  for (const NumberRun& run : command.numbers) {
    check_field("numbers",
                run.count > 0 && run.step > 0 && run.first >= least &&
                    std::in_range<std::uint32_t>(run.last()),
                "runs that rise, and do not overlap");
    numbered += run.count;
    least = run.last() + 1;
  }
  check_field("numbers",
              command.numbers.empty() || (array == ArrayKind::kNumbers && numbered == job.count),
              "`count` numbers in all, in an array of numbers");
  check_field("columns", command.columns.empty() || array == ArrayKind::kLines,
              "absent, except in an array of lines");
  check_field("placeholder",
              command.placeholder.size() <= kLongestColumnName && has_no_nul(command.placeholder),
              fmt::format("at most {} bytes", kLongestColumnName));
  check_field("item_inputs",
              request.item_inputs.empty() ||
                  (request.item_inputs.size() == job.count && job.count <= kMostItemsWithInputs),
              fmt::format("`count` lists, and at most {}", kMostItemsWithInputs));
  check_field("flat_outputs", !request.plan.flat_outputs || command.is_array(),
              "false, except in an array");
}

}  // namespace

void check_field(std::string_view name, bool holds, std::string_view wanted) {
  if (!holds) {
    throw InputError(fmt::format("{}: must be {}", name, wanted));
  }
}

void check_fields(const SubmitRequest& request) {
  const CommandSpec& command = request.command_spec;
  const Demand& demand = request.submission.demand;
  const auto is_variable = [](const std::string& text) {
    return text.find('=') != 0 && text.find('=') != std::string::npos && has_no_nul(text);
  };
  const auto is_full = [](const std::string& path) {
    return path.starts_with('/') && has_no_nul(path);
  };
  check_field("command",
              !command.command.empty() && std::ranges::all_of(command.command, has_no_nul),
              "a program and its arguments, without NUL");
  check_field("environment", std::ranges::all_of(command.environment, is_variable),
              "a list of NAME=VALUE");
  check_field("origin",
              is_full(request.origin) || (request.origin.empty() && command.outputs.empty()),
              "the full path of the folder for the outputs");
  const auto has_name = [](const std::vector<InputFile>& files, std::string_view name) {
    return std::ranges::count(files, name, &InputFile::name) > 0;
  };
  const auto check_inputs = [&](std::string_view field, const std::vector<InputFile>& files) {
    check_field(field, std::ranges::all_of(files, is_full, &InputFile::source),
                "a list with a full path as each `source`");
    check_field(field, !has_name(files, ""), "a list with a `name` for each");
  };
  check_inputs("inputs", request.inputs);
  check_inputs("shared", request.shared);
  check_field("with", std::ranges::all_of(request.with, is_full), "a list of full paths");
  check_field("image", request.image.empty() || (is_full(request.image) && request.with.empty()),
              "a full path, and without --with; put the environment in the image");
  bool each_has_input = !request.item_inputs.empty();
  for (const std::vector<InputFile>& files : request.item_inputs) {
    check_inputs("item_inputs", files);
    each_has_input = each_has_input && has_name(files, kStandardInputFile);
  }
  check_field("input",
              command.input != InputSource::kFile || each_has_input ||
                  has_name(request.inputs, kStandardInputFile),
              fmt::format("\"file\" only with an input named {}", kStandardInputFile));
  const auto is_control = [](unsigned char each) { return std::iscntrl(each) != 0; };
  check_field("name",
              request.plan.name.size() <= kLongestJobName &&
                  std::ranges::none_of(request.plan.name, is_control),
              fmt::format("one line of at most {} bytes", kLongestJobName));
  check_field("after", request.after.size() + request.inputs_from.size() <= kMostParents,
              fmt::format("at most {} jobs", kMostParents));
  check_field("cores", demand.cores >= 1 && demand.cores <= kMostCoresOfAJob,
              fmt::format("from 1 to {}", kMostCoresOfAJob));
  check_field("gpus", request.spec.gpus >= 0 && request.spec.gpus <= kMostCoresOfAJob,
              fmt::format("from 0 to {}", kMostCoresOfAJob));
  check_field("memory",
              request.spec.memory >= Bytes{} && request.spec.memory.count <= kLargestAmount,
              "a size in bytes");
  check_field("time", demand.estimate > 0s, "above 0");
  check_field("deadline", request.time_to_deadline.value_or(1s) > 0s, "above 0");
  check_field("budget", request.submission.budget >= Money{}, "at least 0");
  check_field("bid", demand.bid >= Price{}, "at least 0");
  check_field("retries", request.submission.retries <= kMostRetriesOfAJob,
              fmt::format("at most {}", kMostRetriesOfAJob));
  check_array_fields(request);
}

void check_fields(const ReserveRequest& request) {
  check_field("length", request.length.value_or(request.change ? 1s : 0s) > 0s, "above 0");
  for (const auto& [name, count] : {std::pair{"cores", request.cores}, {"units", request.units}}) {
    check_field(name, count.value_or(1) >= 1 && count.value_or(1) <= kMostCoresOfAJob,
                fmt::format("from 1 to {}", kMostCoresOfAJob));
  }
  check_field("start", request.start.value_or(Time{}) >= Time{}, "a moment after 1970");
  check_field("bid", request.bid >= Price{}, "at least 0");
}

std::vector<Party> allowed_sellers(const NodeEnvironment& environment,
                                   const std::vector<std::string>& on) {
  const auto roster = environment.membership.roster();
  std::vector<Party> chosen = members_named(*roster, on, "--on");
  for (const Party party : chosen) {
    if (!roster->admits(party)) {
      throw InputError(fmt::format("--on: '{}' was revoked", environment.name_of(party)));
    }
  }
  std::vector<Party> trusted = members_named(*roster, environment.settings.buy_from, "buy_from");
  if (trusted.empty()) {
    return chosen;
  }
  trusted.push_back(environment.self);
  for (const Party party : chosen) {
    if (std::ranges::count(trusted, party) == 0) {
      throw InputError(
          fmt::format("--on: '{}' is not in node.toml's buy_from", environment.name_of(party)));
    }
  }
  return chosen.empty() ? trusted : chosen;
}

void check_requirement(const Node& node, const Requirement& requirement) {
  if (requirement.empty()) {
    return;
  }
  const std::vector<PeerChanged> peers = node.peers.all();
  std::vector<const Attributes*> resources;
  resources.reserve(peers.size());
  for (const PeerChanged& peer : peers) {
    resources.push_back(&peer.listing->attributes);
    for (const Instrument& instrument : peer.listing->instruments) {
      resources.push_back(&instrument.attributes);
    }
  }
  try {
    requirement.check_against(resources);
  } catch (const InputError& error) {
    throw error.at("--require");
  }
}

void require_architecture(const Node& node, const std::string& architecture,
                          Requirement& requirement) {
  const auto has_it = [&](const PeerChanged& peer) {
    return peer.listing->attributes.text("architecture") == architecture;
  };
  if (std::ranges::none_of(node.peers.all(), has_it)) {
    throw InputError(fmt::format(
        "the job's software is for the architecture {}, which no member has", architecture));
  }
  const std::string clause = "architecture == " + architecture;
  requirement = Requirement::parse(
      requirement.empty() ? clause : fmt::format("({}) and {}", requirement.text(), clause));
}

void check_holding(const Node& node, ReservationId id) {
  const auto reservation = node.reservation_cache.find(id);
  if (!reservation) {
    throw std::runtime_error(fmt::format(
        "this node holds no reservation {}; an ID works only for its holder", to_string(id)));
  }
  if (!reservation->open()) {
    throw std::runtime_error(
        fmt::format("the reservation {} is {}", to_string(id), to_string(reservation->state)));
  }
  if (reservation->job != JobId{}) {
    throw std::runtime_error(
        fmt::format("an auction made the reservation {0} for job {1} alone; 'gridmarket cancel "
                    "{1}' releases it",
                    to_string(id), fmt::underlying(reservation->job)));
  }
}

void check_price(const Node& node, const Demand& demand, const TaskSpec& spec) {
  const NodeEnvironment& environment = node.environment;
  Price lowest = Price::unlimited();
  Party cheapest = kNobody;
  for (const PeerChanged& peer : node.peers.all()) {
    const Listing& listing = *peer.listing;
    // A formula may price below the base, and a seller with an outage may come to suit.
    const Price least =
        listing.free_to(environment.self) ? Price{} : std::min(listing.base_price, peer.price);
    const bool suits =
        listing.obstacle(environment.self, demand, spec).empty() || !listing.outage.empty();
    if (suits && least < lowest) {
      lowest = least;
      cheapest = listing.party;
    }
  }
  const bool bids = demand.bid > Price{};
  const Price most = bids ? demand.bid : environment.settings.ceiling;
  if (cheapest != kNobody && lowest > most) {
    throw std::runtime_error(fmt::format(
        "the lowest price is {}, at {}, and {} is {}; bid more with --bid", to_string(lowest),
        environment.name_of(cheapest), bids ? "the bid" : "node.toml's ceiling", to_string(most)));
  }
}

}  // namespace gridmarket::nodes
