#include "formats/csv_writer.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <sstream>

namespace gridmarket::formats {
namespace {

template <class Write>
std::string written_row(Write write) {
  std::ostringstream out;
  write(*std::make_unique<CsvWriter>(out));
  return out.str();
}

}  // namespace

TEST_CASE("CSV text is quoted where it must be, and never starts a formula") {
  CHECK(written_row([](CsvWriter& csv) { csv.row({"a b", "a,b", "say \"hi\"", "a\nb", ""}); }) ==
        "a b,\"a,b\",\"say \"\"hi\"\"\",\"a\nb\",\n");
  CHECK(written_row([](CsvWriter& csv) {
          csv.row({"=1", "+a", "-a", "@a", " =a", "a;=b", "a=b"});
        }) == "'=1,'+a,'-a,'@a,' =a,\"a;=b\",a=b\n");
}

TEST_CASE("CSV numbers keep three decimals and all that they need, and absent ones are empty") {
  CHECK(written_row([](CsvWriter& csv) {
          csv.count(7).seconds(2s).seconds(5us).seconds(kNever).credits(Money{-1500});
          csv.credits(Price{1'234'500}).number(0).number(1.0 / 3).number(2e12).number(NAN);
          csv.end_row();
        }) == "7,2.000,0.000005,,-1.500,1.2345,0.000,0.333333333,2000000000000.000,\n");
}

TEST_CASE("CSV money reads as money does everywhere") {
  CHECK(rc::check([](std::int32_t units) {
    const std::string row = written_row(
        [&](CsvWriter& csv) { csv.credits(Money{units}).credits(Price{units}).end_row(); });
    RC_ASSERT(row == to_string(Money{units}) + ',' + to_string(Price{units}) + '\n');
  }));
}

}  // namespace gridmarket::formats
