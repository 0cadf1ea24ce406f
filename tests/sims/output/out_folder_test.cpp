#include "sims/output/out_folder.hpp"

#include <doctest/doctest.h>

#include "market/input_error.hpp"
#include "support/scratch.hpp"

namespace gridmarket::sims {
namespace {

FolderClaim claim_two(const std::filesystem::path& path, std::string_view command = "sim",
                      const std::vector<std::filesystem::path>& inputs = {}) {
  return {path, command, {"a.csv", "b.csv"}, inputs};
}

FolderClaim::Writer writing_text(const char* text) {
  return [text](std::ostream& out, std::size_t place) { out << text << place; };
}

}  // namespace

TEST_CASE("a killed writer's draft is removed, and a living writer's is not") {
  const testing::Scratch scratch;
  scratch.write(".gridmarket-draft-a1b2c3/a.csv", "half");
  scratch.write(".draft-of-mine/a.csv", "mine");
  claim_two(scratch.path()).publish([&](std::ostream& out, std::size_t place) {
    if (place == 0) {
      const FolderClaim meanwhile(scratch.path(), "study", {"c.csv"}, {});
    }
    out << "whole";
  });
  CHECK(!exists(scratch / ".gridmarket-draft-a1b2c3"));
  CHECK(exists(scratch / ".draft-of-mine/a.csv"));
  CHECK(testing::read_file(scratch / "a.csv") == "whole");
}

TEST_CASE("a second run replaces the first one's files and nothing else") {
  const testing::Scratch scratch;
  scratch.write("notes.txt", "mine");
  claim_two(scratch.path()).publish(writing_text("old"));
  claim_two(scratch.path()).publish(writing_text("new"));
  CHECK(testing::read_file(scratch / "b.csv") == "new1");
  CHECK(testing::read_file(scratch / "notes.txt") == "mine");
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path()), {}) == 4);
}

TEST_CASE("when one file cannot be written, none appears or changes") {
  const testing::Scratch scratch;
  const auto failing = [](std::ostream& out, std::size_t place) {
    out << "half";
    out.setstate(place == 1 ? std::ios::badbit : std::ios::goodbit);
  };
  CHECK_THROWS_AS(claim_two(scratch / "deep/out/").publish(failing), std::system_error);
  CHECK(is_empty(scratch.path()));
  claim_two(scratch.path()).publish(writing_text("old"));
  CHECK_THROWS_AS(claim_two(scratch.path()).publish(failing), std::system_error);
  CHECK(testing::read_file(scratch / "a.csv") == "old0");
}

TEST_CASE("a folder is refused at once if results would take the place of something else") {
  const testing::Scratch scratch;
  CHECK_THROWS_AS(claim_two(scratch.write("own/b.csv", "mine").parent_path()), InputError);
  CHECK_THROWS_AS(claim_two(scratch.write("app/manifest.json", "[1]").parent_path()), InputError);
  CHECK_THROWS_AS(claim_two(scratch.write("file", "") / "out"), InputError);
  CHECK_THROWS_AS(claim_two(""), InputError);
  claim_two(scratch / "out").publish(writing_text("old"));
  CHECK_THROWS_AS(claim_two(scratch / "out", "study"), InputError);
  CHECK_THROWS_AS(claim_two(scratch / "out", "sim", {scratch / "own/../out/a.csv"}), InputError);
}

}  // namespace gridmarket::sims
