#include "formats/text/text_file.hpp"

#include "support/process.hpp"
#include "support/refusal.hpp"

namespace gridmarket::formats {
namespace {

std::vector<std::string> lines_in(const std::filesystem::path& file,
                                  std::size_t largest = kLargestTextFile) {
  TextFile text(file, largest);
  std::vector<std::string> lines;
  while (const auto line = text.next_line()) {
    lines.emplace_back(*line);
  }
  return lines;
}

TEST_CASE("a text file gives the same lines whatever ends them") {
  const testing::Scratch folder;
  const std::vector<std::string> expected{"a", "", "b"};
  for (const char* text : {"a\n\nb", "a\r\n\r\nb\r\n", "a\r\rb\r", "\xEF\xBB\xBF\x61\n\nb\n"}) {
    CHECK(lines_in(folder.write("text", text)) == expected);
  }
  CHECK(lines_in(folder.write("text", "")).empty());
}

TEST_CASE("a CRLF that two blocks share ends one line") {
  const testing::Scratch folder;
  const std::string first(kLongestLine - 1, 'x');
  CHECK(lines_in(folder.write("text", first + "\r\nb")) == std::vector<std::string>{first, "b"});
}

TEST_CASE("a compressed file is read whole, or refused wherever it is cut") {
  const testing::Scratch folder;
  std::string text;
  for (int line = 0; line < 30'000; ++line) {
    text += std::to_string(line) + "\n";
  }
  folder.write("text", text);
  REQUIRE(testing::Process({"/bin/gzip", "text"}, folder.path()).wait().code == 0);
  CHECK(lines_in(folder / "text.gz").size() == 30'000);

  const std::string packed = testing::read_file(folder / "text.gz");
  for (const std::size_t kept : {std::size_t{30}, packed.size() / 2, packed.size() - 1}) {
    const auto cut = folder.write("cut.gz", packed.substr(0, kept));
    testing::check_refusal("cut off or damaged", [&] { lines_in(cut); });
  }
}

TEST_CASE("a gzip file whose text does not match its checksum is refused") {
  const testing::Scratch folder;
  folder.write("text", "one\ntwo\n");
  REQUIRE(testing::Process({"/bin/gzip", "text"}, folder.path()).wait().code == 0);
  std::string packed = testing::read_file(folder / "text.gz");
  // The file ends with four bytes of checksum and four of length.
  packed[packed.size() - 8] ^= 1;
  const auto flipped = folder.write("flipped.gz", packed);
  testing::check_refusal("flipped.gz: the archive is damaged", [&] { lines_in(flipped); });
}

TEST_CASE("a file that is absent, too large or not text is refused") {
  const testing::Scratch folder;
  const auto wide = folder.write("wide", "a\n" + std::string(kLongestLine + 1, 'x'));
  const auto binary = folder.write("binary", std::string("a\0b\0", 4));
  testing::check_refusal("absent: No such file", [&] { lines_in(folder / "absent"); });
  testing::check_refusal("a folder", [&] { lines_in(folder.path()); });
  testing::check_refusal("wide:2: the line is longer", [&] { lines_in(wide); });
  testing::check_refusal("larger than the limit", [&] { lines_in(wide, 100); });
  testing::check_refusal("not UTF-8 text", [&] { lines_in(binary); });
}

}  // namespace
}  // namespace gridmarket::formats
