// What a user pastes to join a grid: a token, or an address.
#include "fuzz/target.hpp"
#include "market/input_error.hpp"
#include "nodes/identity/token.hpp"

namespace gridmarket::testing {
namespace {

template <class Parse>
bool parses_and_prints(std::string_view text, Parse parse) {
  decltype(parse(text)) value;
  try {
    value = parse(text);
  } catch (const InputError&) {
    return false;
  }
  insist(parse(to_string(value)) == value, "what is printed parses the same");
  return true;
}

bool accepts_token(std::string_view text) {
  return parses_and_prints(text, nodes::parse_token) ||
         parses_and_prints(text, nodes::parse_endpoint);
}

std::vector<std::string> token_seeds() {
  std::vector<std::string> seeds;
  for (const char* address : {"192.0.2.7:7460", "[::1]:1", "node.example:65535"}) {
    const nodes::Token token{{1, 2}, {251, 255}, {62, 63}, nodes::parse_endpoint(address)};
    seeds.insert(seeds.end(), {address, to_string(token), " " + to_string(token) + "\r\n"});
  }
  return seeds;
}

}  // namespace

FuzzTarget tokens_target() {
  return {"tokens", accepts_token, token_seeds};
}

}  // namespace gridmarket::testing
