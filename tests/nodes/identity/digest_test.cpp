#include "nodes/identity/digest.hpp"

#include <doctest/doctest.h>

#include <boost/algorithm/hex.hpp>

namespace gridmarket::nodes {

TEST_CASE("a digest is the SHA-256 of FIPS 180-2's first example") {
  std::string hex;
  boost::algorithm::hex_lower(digest_of("abc"), std::back_inserter(hex));
  CHECK(hex == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace gridmarket::nodes
