#include "nodes/control/json.hpp"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>
#include <charconv>

#include "nodes/identity/base64.hpp"
#include "protocols/range_check.hpp"

namespace gridmarket::nodes::json {
namespace {

constexpr int kDeepestJson = 16;

/// The parser has no limit of its own, and takes about 70 bytes of memory for each open bracket.
void check_nesting(std::string_view line) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t place = 0; place < line.size(); ++place) {
    const char letter = line[place];
    if (letter == '\\') {
      ++place;
    } else if (letter == '"') {
      quoted = !quoted;
    } else if (!quoted && (letter == ']' || letter == '}')) {
      --depth;
    } else if (!quoted && (letter == '[' || letter == '{') && ++depth > kDeepestJson) {
      throw InputError(fmt::format("the JSON nests over {} deep", kDeepestJson));
    }
  }
}

bool is_utf8(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  for (const auto* next = bytes.begin(); next != bytes.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, bytes.end()))) {
      return false;
    }
  }
  return true;
}

/// A number of credits or seconds, as a whole number of their parts.
std::int64_t read_scaled(const Json& from, double parts) {
  expect(from.is_number(), "a number");
  const double scaled = from.get<double>() * parts;
  expect(std::abs(scaled) <= static_cast<double>(kLargestAmount), "a smaller number");
  return std::llrint(scaled);
}

template <class Id>
Json write_id(Id id) {
  return id == Id{} ? Json() : Json(to_string(id));
}

template <class Id>
Id read_id(const Json& from) {
  const std::string text = from.is_string() ? from.get<std::string>() : "";
  const char* end = text.data() + text.size();
  std::uint64_t number = 0;
  expect(std::from_chars(text.data(), end, number, 16).ptr == end && number != 0,
         "an ID of 16 hexadecimal digits");
  return Id{number};
}

template <class State>
State read_state(const Json& from, State last) {
  for (auto number = fmt::underlying(State{}); number <= fmt::underlying(last); ++number) {
    if (from == to_string(State{number})) {
      return State{number};
    }
  }
  throw InputError("must be the name of a state");
}

constexpr std::array<std::string_view, 3> kArrayKinds{"none", "numbers", "lines"};
constexpr std::array<std::string_view, 4> kInputSources{"none", "file", "stream", "terminal"};

/// The enum's value whose place among `words` has this word.
template <class Choice>
Choice read_choice(const Json& from, std::span<const std::string_view> words) {
  expect(from.is_string(), "text");
  const std::string word = from;
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    throw unknown("value", word, words);
  }
  return static_cast<Choice>(found - words.begin());
}

}  // namespace

Json parse_object(std::string_view line) try {
  check_nesting(line);
  Json object = Json::parse(line);
  if (!object.is_object()) {
    throw InputError("each line must be one JSON object");
  }
  return object;
} catch (const Json::parse_error& error) {
  throw InputError(fmt::format("this is not JSON, at byte {}", error.byte));
} catch (const Json::out_of_range& error) {
  throw InputError(fmt::format("{:.200}", error.what()));
}

std::string type_of(const Json& object) {
  const auto type = object.find("type");
  return type != object.end() && type->is_string() ? type->get<std::string>() : "";
}

void expect(bool holds, std::string_view wanted) {
  if (!holds) {
    throw InputError(fmt::format("must be {}", wanted));
  }
}

std::vector<std::string_view> names_in(std::string_view field_list) {
  std::vector<std::string_view> names;
  while (!field_list.empty()) {
    const std::size_t end = std::min(field_list.find_first_of(" ,()"), field_list.size());
    const std::string_view word = field_list.substr(0, end);
    if (!word.empty() && word != "tag" && std::isdigit(word.front()) == 0) {
      names.push_back(word);
    }
    field_list.remove_prefix(std::min(end + 1, field_list.size()));
  }
  return names;
}

Json write(const std::string& bytes) {
  // Bytes with a NUL are seldom text, and each NUL would take six characters.
  return bytes.find('\0') == std::string::npos && is_utf8(bytes)
             ? Json(bytes)
             : Json::object({{"base64", to_base64(bytes)}});
}

void read(const Json& from, std::string& bytes) {
  if (from.is_string()) {
    bytes = from;
    return;
  }
  const auto encoded = from.find("base64");
  auto decoded =
      encoded != from.end() && encoded->is_string() ? from_base64(*encoded) : std::nullopt;
  expect(decoded.has_value(), R"(text, or {"base64": TEXT})");
  bytes = std::move(*decoded);
}

Json write(Money money) {
  return money == Money::unlimited() ? Json() : Json(money.credits());
}

void read(const Json& from, Money& money) {
  money = {read_scaled(from, 1e3)};
}

Json write(Price price) {
  return price == Price::unlimited() ? Json() : Json(price.credits());
}

void read(const Json& from, Price& price) {
  price = {read_scaled(from, 1e6)};
}

Json write(Duration duration) {
  return duration >= kForever ? Json() : Json(to_seconds(duration));
}

void read(const Json& from, Duration& duration) {
  duration = Duration{read_scaled(from, 1e6)};
}

Json write(Time time) {
  return write(time.time_since_epoch());
}

void read(const Json& from, Time& time) {
  time = Time{Duration{read_scaled(from, 1e6)}};
}

Json write(Bytes size) {
  return size.count;
}

void read(const Json& from, Bytes& size) {
  read(from, size.count);
}

Json write(Party party) {
  return write_id(party);
}

void read(const Json& from, Party& party) {
  party = read_id<Party>(from);
}

Json write(ReservationId reservation) {
  return write_id(reservation);
}

void read(const Json& from, ReservationId& reservation) {
  reservation = read_id<ReservationId>(from);
}

Json write(TaskState state) {
  return to_string(state);
}

void read(const Json& from, TaskState& state) {
  state = read_state(from, TaskState::kBlocked);
}

Json write(ReservationState state) {
  return to_string(state);
}

void read(const Json& from, ReservationState& state) {
  state = read_state(from, ReservationState::kRefused);
}

Json write(PeerState state) {
  return to_string(state);
}

void read(const Json& from, PeerState& state) {
  state = read_state(from, PeerState::kGone);
}

Json write(ArrayKind kind) {
  return kArrayKinds.at(fmt::underlying(kind));
}

void read(const Json& from, ArrayKind& kind) {
  kind = read_choice<ArrayKind>(from, kArrayKinds);
}

Json write(InputSource source) {
  return kInputSources.at(fmt::underlying(source));
}

void read(const Json& from, InputSource& source) {
  source = read_choice<InputSource>(from, kInputSources);
}

Json write(const Requirement& requirement) {
  return write(requirement.text());
}

void read(const Json& from, Requirement& requirement) {
  std::string text;
  read(from, text);
  requirement = Requirement::parse(text);
}

Json write(const Attributes& attributes) {
  Json object = Json::object();
  for (const Attribute& attribute : attributes) {
    object.emplace(attribute.name, write(attribute.text));
  }
  return object;
}

void read(const Json& from, Attributes& attributes) {
  expect(from.is_object(), "an object");
  for (const auto& [name, value] : from.items()) {
    std::string text;
    read(value, text);
    attributes.set(name, text);
  }
}

}  // namespace gridmarket::nodes::json
