#include "protocols/wire.hpp"

#include "market/input_error.hpp"
#include "protocols/range_check.hpp"

namespace gridmarket {
namespace {

template <class Content>
concept Travels = requires(Content content, WireWriter writer) { content.serialize(writer); };

template <class Content>
void read_content(WireReader& reader, Message& message) {
  if constexpr (Travels<Content>) {
    Content& content = message.emplace<Content>();
    reader(content);
    RangeCheck{}(content);
  } else {
    throw MalformedBytes("a local message cannot travel");
  }
}

template <class... Contents>
void read_message(WireReader& reader, std::variant<Contents...>& message) {
  static constexpr std::array kReaders{&read_content<Contents>...};
  try {
    kReaders[reader.number(kReaders.size() - 1)](reader, message);
  } catch (const InputError&) {
    // The parser's own words would repeat the peer's text in our log.
    throw MalformedBytes("a requirement or an attribute does not parse");
  }
}

RoleKind read_role(WireReader& reader) {
  const auto role = static_cast<RoleKind>(reader.number(kRoleKinds - 1));
  if (role == RoleKind::kHost) {
    throw MalformedBytes("only roles write to one another");
  }
  return role;
}

}  // namespace

void append_envelope(std::string& bytes, const Envelope& envelope) {
  WireWriter writer(bytes);
  std::visit(
      [&]<class Content>(const Content& content) {
        if constexpr (Travels<Content>) {
          writer(envelope.from.role, envelope.to.role, envelope.message.index(), content);
        } else {
          throw std::logic_error("a local message cannot travel");
        }
      },
      envelope.message);
}

std::vector<Envelope> read_envelopes(std::string_view bytes, Party from, Party to, Duration shift) {
  std::vector<Envelope> envelopes;
  WireReader reader(bytes, shift);
  while (!reader.rest().empty()) {
    if (envelopes.size() == kMostEnvelopes) {
      throw MalformedBytes("too many messages in one frame");
    }
    Envelope& envelope = envelopes.emplace_back();
    envelope.from = {from, read_role(reader)};
    envelope.to = {to, read_role(reader)};
    read_message(reader, envelope.message);
  }
  return envelopes;
}

}  // namespace gridmarket
