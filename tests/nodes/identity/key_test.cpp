#include "nodes/identity/key.hpp"

#include <doctest/doctest.h>

#include "market/input_error.hpp"
#include "support/scratch.hpp"

namespace gridmarket::nodes {

TEST_CASE("a key is made once, for its owner alone") {
  const testing::Scratch scratch;
  const Key key = Key::load_or_create(scratch / "key.pem");
  CHECK(Key::load_or_create(scratch / "key.pem").public_key() == key.public_key());
  using std::filesystem::perms;
  CHECK(status(scratch / "key.pem").permissions() == (perms::owner_read | perms::owner_write));
}

TEST_CASE("a damaged key is reported and left as it is") {
  const testing::Scratch scratch;
  const auto file = scratch.write("key.pem", "rubbish");
  CHECK_THROWS_AS(Key::load_or_create(file), InputError);
  CHECK(testing::read_file(file) == "rubbish");
}

TEST_CASE("a signature holds for one key, purpose and message") {
  const Key key = Key::generate();
  const Signature signature = key.sign("payment", "12");
  CHECK(verify(key.public_key(), "payment", "12", signature));
  CHECK_FALSE(verify(key.public_key(), "payment", "13", signature));
  CHECK_FALSE(verify(key.public_key(), "payment1", "2", signature));
  CHECK_FALSE(verify(Key::generate().public_key(), "payment", "12", signature));
}

TEST_CASE("a party is the first bits of its key's hash") {
  // head -c 32 /dev/zero | sha256sum
  CHECK(party_of(PublicKey{}) == Party{0x66687aadf862bd77 >> 3});
}

}  // namespace gridmarket::nodes
