#include <doctest/doctest.h>

#include "fuzz/target.hpp"
#include "support/scratch.hpp"

namespace gridmarket::testing {

TEST_CASE("each fuzz target accepts its seeds, and survives every beginning of them") {
  for (const FuzzTarget& target : fuzz_targets()) {
    CAPTURE(std::string(target.name));
    std::size_t refused = 0;
    for (const std::string& seed : target.seeds()) {
      CAPTURE(seed);
      CHECK(target.accepts(seed));
      for (std::size_t size = 0; size < seed.size(); ++size) {
        refused += target.accepts(seed.substr(0, size)) ? 0 : 1;
      }
    }
    CHECK(refused > 0);
  }
}

TEST_CASE("what the fuzzer once found stays mended") {
  for (const auto& file : std::filesystem::directory_iterator(source_path("tests/fuzz/findings"))) {
    CAPTURE(file.path());
    for (const FuzzTarget& target : fuzz_targets()) {
      CHECK_NOTHROW(target.accepts(read_file(file.path())));
    }
  }
}

}  // namespace gridmarket::testing
