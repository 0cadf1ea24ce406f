#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Property tests are seeded, unless the caller chooses otherwise.
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  return doctest::Context(argc, argv).run();
}
