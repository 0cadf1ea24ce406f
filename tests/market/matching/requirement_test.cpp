#include "market/matching/requirement.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <array>

#include "market/input_error.hpp"
#include "market/matching/language/grammar.hpp"
#include "support/described.hpp"

namespace gridmarket {
namespace {

bool workstation_meets(std::string_view text) {
  return Requirement::parse(text).met_by(testing::described({
      {"Memory", "8GB"},
      {"system", "Linux"},
      {"clock", "1.1GHz"},
      {"vendor", "AMD Athlon"},
      {"name", "1"},
      {"Microscope.Voltage", "0.3-30kV"},
  }));
}

std::string complaint_about(std::string_view text) {
  const Attributes scope = testing::described({{"microscope.voltage", "0.3-30kV"}});
  try {
    Requirement::parse(text).check_against(std::array{&scope});
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace

TEST_CASE("a requirement compares across units and letter case") {
  CHECK(workstation_meets(""));
  CHECK(workstation_meets("memory >= 4GB and os == linux"));
  CHECK(workstation_meets("RAM>=8000 MB AND Clock=1100MHz && name == 1"));
  CHECK(workstation_meets("memory >= 8000 and clock <= 1100"));
  CHECK(workstation_meets("vendor == 'amd athlon' and os != aix"));
  CHECK_FALSE(workstation_meets("memory >= 8GiB"));
  CHECK_FALSE(workstation_meets("memory > 8GB or clock < 1100MHz"));
}

TEST_CASE("'not' binds before 'and', and 'and' before 'or'") {
  CHECK(workstation_meets("os == linux or os == aix and memory > 1TB"));
  CHECK_FALSE(workstation_meets("(os == linux or os == aix) and memory > 1TB"));
  CHECK_FALSE(workstation_meets("not os == aix and memory > 1TB"));
  CHECK(workstation_meets("not (os == aix and memory > 1TB)"));
}

TEST_CASE("a comparison fails where its attribute is missing") {
  CHECK_FALSE(workstation_meets("disk != 1GB"));
  CHECK(workstation_meets("not disk == 1GB"));
}

TEST_CASE("an offered range meets whatever it can be set to") {
  CHECK(workstation_meets("microscope.voltage == 20kV"));
  CHECK(workstation_meets("microscope.voltage >= 30kV and microscope.voltage <= 300V"));
  CHECK(workstation_meets("microscope.voltage == 1..10kV"));
  CHECK(workstation_meets("memory == 4..16GB"));
  CHECK_FALSE(workstation_meets("microscope.voltage == 10-40kV"));
  CHECK_FALSE(workstation_meets("microscope.voltage < 0.3kV"));
}

TEST_CASE("a faulty requirement is refused with its column and cause") {
  CHECK(complaint_about("memory >= 3GHz") ==
        "column 11: '3GHz' has unlike units: memory is a size, such as 4GB");
  CHECK(complaint_about("clock > 2.8").starts_with("column 9: '2.8' needs a unit"));
  CHECK(complaint_about("cpu_load < 50").starts_with("column 12: '50' needs a unit"));
  CHECK(complaint_about("memory >=") == "column 10: expected a value, but found the end");
  CHECK(complaint_about("(os == aix") == "column 11: expected ')', but found the end");
  CHECK(complaint_about("os == 'aix") == "column 7: this quotation is never closed");
  CHECK(complaint_about("os > aix").starts_with("column 6: 'aix' is text"));
  CHECK(complaint_about("vendor == AMD Athlon").starts_with("column 15: expected 'and'"));
}

TEST_CASE("a requirement that makes no sense on the grid is refused") {
  CHECK(complaint_about("memroy > 1GB") == "unknown attribute 'memroy'; did you mean 'memory'?");
  CHECK(complaint_about("microscope.voltage > 20").ends_with("is a voltage, such as 30kV"));
  CHECK(complaint_about("disk > 1TB and microscope.voltage > 90kV").empty());
}

TEST_CASE("a requirement has limits of size and depth") {
  const auto nested = [](int depth) {
    return std::string(depth, '(') + "os == aix" + std::string(depth, ')');
  };
  CHECK(complaint_about(nested(kDeepestExpression)).empty());
  CHECK(complaint_about(nested(kDeepestExpression + 1)).ends_with("limit of 32 levels"));
  CHECK(complaint_about(nested(100'000)).ends_with("the limit is 4096"));
}

TEST_CASE("blame falls on the clause that rules out most") {
  const Attributes small = testing::described({{"memory", "1GB"}, {"os", "linux"}});
  const Attributes other = testing::described({{"memory", "2GB"}, {"os", "aix"}});
  const auto requirement = Requirement::parse("os == linux and (memory > 4GB or disk > 1TB)");
  CHECK(requirement.blame(std::array{&small, &other}) == "(memory > 4GB or disk > 1TB)");
}

TEST_CASE("any run of tokens is refused, or parses to text that parses the same") {
  CHECK(rc::check([] {
    const auto token = rc::gen::element<std::string>("os", "x", " ", " == ", ">", "4", "GB", "..",
                                                     "(", ")", " not ", " or ", "'", "x = 1");
    std::string text;
    for (int count = *rc::gen::inRange(0, 8); count > 0; --count) {
      text += *token;
    }
    Requirement parsed;
    try {
      parsed = Requirement::parse(text);
    } catch (const InputError& error) {
      RC_ASSERT(std::string_view(error.what()).starts_with("column "));
    }
    RC_ASSERT(Requirement::parse(parsed.text()) == parsed);
  }));
}

}  // namespace gridmarket
