#include "nodes/identity/membership.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "market/input_error.hpp"

namespace gridmarket::nodes {
namespace {

struct Issuer {
  Membership restart() {
    return {key, stored, [this](const std::string& state) {
              if (disk_is_full) {
                throw std::runtime_error("the disk is full");
              }
              stored = state;
            }};
  }

  Key key = Key::generate();
  std::string stored = Membership::first_state(Roster::found(key, "ada"));
  bool disk_is_full = false;
  PublicKey bob = Key::generate().public_key();
  PublicKey cy = Key::generate().public_key();
  Time now{1h};
  Token token = restart().invite({.admin = true}, {"127.0.0.1", 1}, now);
};

}  // namespace

TEST_CASE_FIXTURE(Issuer, "a token serves one key, however often the issuer restarts") {
  restart().redeem(token.secret, bob, "bob", now);
  restart().redeem(token.secret, bob, "bob", now);
  CHECK_THROWS_AS(restart().redeem(token.secret, cy, "cy", now), InputError);
  CHECK(restart().roster()->members().size() == 2);
  CHECK(restart().roster()->named("bob").admin);
  restart().revoke(party_of(bob));
  CHECK_THROWS_AS(restart().redeem(token.secret, bob, "bob", now), InputError);
}

TEST_CASE_FIXTURE(Issuer, "a change that cannot be stored does not happen") {
  Membership membership = restart();
  disk_is_full = true;
  CHECK_THROWS_WITH(membership.redeem(token.secret, bob, "bob", now), "the disk is full");
  CHECK_FALSE(membership.roster()->admits(bob));
  disk_is_full = false;
  membership.redeem(token.secret, cy, "cy", now);
  CHECK(membership.roster()->admits(cy));
}

TEST_CASE_FIXTURE(Issuer, "a state that is damaged, or another node's, is refused") {
  CHECK_THROWS_AS(Membership(key, stored.substr(1), {}), InputError);
  CHECK_THROWS_AS(Membership(Key::generate(), stored, {}), InputError);
}

TEST_CASE("a token reads back from its text, and from no part of it") {
  CHECK(rc::check([](const Fingerprint& grid, const TokenSecret& secret, const std::string& host,
                     std::uint16_t port) {
    const Token token{grid, secret, secret, {host, port}};
    const std::string text = to_string(token);
    RC_ASSERT(text.find_first_of("+/= ") == std::string::npos);
    RC_ASSERT(parse_token(' ' + text + '\n') == token);
    const auto cut = *rc::gen::inRange<std::size_t>(0, text.size());
    RC_ASSERT_THROWS_AS(parse_token(text.substr(0, cut)), InputError);
  }));
}

}  // namespace gridmarket::nodes
