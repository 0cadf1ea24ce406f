#include "market/matching/attributes.hpp"

#include <doctest/doctest.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "market/input_error.hpp"
#include "market/matching/requirement.hpp"
#include "support/described.hpp"

namespace gridmarket {
namespace {

template <class Loaded, class Saved>
Loaded saved_and_loaded(const Saved& saved) {
  std::stringstream bytes;
  cereal::BinaryOutputArchive{bytes}(saved);
  Loaded loaded;
  cereal::BinaryInputArchive{bytes}(loaded);
  return loaded;
}

}  // namespace

TEST_CASE("attributes are read in base units under any spelling of their name") {
  Attributes node = testing::described({{"RAM_size", "256MB"}, {"cpu_load", "50%"}});
  node.set("clock", 1200);
  node.set("disk", Bytes{1024});
  CHECK(node.number("Memory") == 256e6);
  CHECK(node.number("cpu_load") == 0.5);
  CHECK(node.number("cpu_speed") == 1.2e9);
  CHECK(node.text("disk") == "1KiB");
  CHECK_FALSE(node.number("os"));
  node.set("memory", "1GB");
  CHECK(node.size() == 4);
}

TEST_CASE("a value is a range only if both of its ends are alike and in order") {
  const auto read = [](std::string_view text) { return read_attribute_value("x", text); };
  CHECK(read("0.3 - 30kv").low == doctest::Approx(300));
  CHECK(read("5..300000").high == 300000);
  CHECK(read("-20..-5").low == -20);
  CHECK(read("500MB~2GB").low == 5e8);
  for (const char* text : {"HP-UX", "x86-64", "2027-01-02", "1.2.3", "9-5", "1GB-2GHz", "nan"}) {
    CAPTURE(text);
    CHECK(read(text).is_text());
  }
}

TEST_CASE("bad attributes are refused") {
  Attributes node;
  CHECK_THROWS_AS(node.set("memory", "lots"), InputError);
  CHECK_THROWS_AS(node.set("memory", "-1GB"), InputError);
  CHECK_THROWS_AS(node.set("memory", 16), InputError);
  CHECK_THROWS_AS(node.set("two words", "x"), InputError);
  CHECK_THROWS_AS(node.set("note", std::string(kLongestAttributeText + 1, 'x')), InputError);
  for (std::size_t i = 0; i < kMostAttributes; ++i) {
    node.set("a" + std::to_string(i), 1);
  }
  CHECK_THROWS_AS(node.set("one_more", 1), InputError);
}

TEST_CASE("attributes and requirements are checked again when they are loaded") {
  const Attributes node = testing::described({{"memory", "4GiB"}, {"zoom", "5..300000"}});
  CHECK(saved_and_loaded<Attributes>(node) == node);
  CHECK(saved_and_loaded<Requirement>(Requirement::parse("zoom == 100")).met_by(node));
  CHECK_THROWS_AS(saved_and_loaded<Attributes>(std::vector<std::string>{"memory", "3GHz"}),
                  InputError);
  CHECK_THROWS_AS(saved_and_loaded<Requirement>(std::string("os ==")), InputError);
}

}  // namespace gridmarket
