// The `id` and `after` columns of a CSV log, through the real program.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace gridmarket::testing {
namespace {

Exit simulate_dependencies(const Scratch& folder, const std::string& rows,
                           const std::string& preset = "late-binding") {
  folder.write("s.toml", "check = true\n[market]\npreset = '" + preset +
                             "'\n[[resource]]\nname = 'r'\ncores = 8\n"
                             "[workload]\ntrace = 'log.csv'\n");
  folder.write("log.csv", "user,submit,length,cores,id,after\n" + rows);
  return run_gridmarket({"sim", "s.toml", "--out", "out"}, folder.path());
}

}  // namespace

TEST_CASE("a logged job starts once its parents have succeeded, and fails if one does not") {
  for (const char* preset : {"late-binding", "dirssg"}) {
    const Scratch folder;
    const Exit exit = simulate_dependencies(folder,
                                            "ann,5,100,1,merge,b a\n"
                                            "ann,0,1000,1,split,\n"
                                            "ann,0,2000,1,a,split\n"
                                            "ann,1,4000,1,b,split\n"
                                            "ann,0,10,99,wide,\n"
                                            "ann,9,9000,1,,wide\n",
                                            preset);
    REQUIRE_MESSAGE(exit.code == 0, exit.err);
    const auto summary = nlohmann::json::parse(read_file(folder / "out/summary.json"));
    CHECK(summary["makespan"].get<double>() == doctest::Approx(5100).epsilon(0.005));
    CHECK(summary["failed"] == 1);
  }
}

TEST_CASE("a log whose parents cannot be waited for is refused with the line") {
  for (const auto& [rows, fault] :
       {std::pair{"ann,0,1,1,a,b\n", "log.csv:2: after: 'b' is no job's id"},
        {"ann,0,1,1,a,b\nann,0,1,1,b,a\n", "log.csv:2: after: 'b' does not come first"},
        {"ann,0,1,1,a,\nann,0,1,1,a,\n", "log.csv:3: id: 'a' is on line 2 too"},
        {"ann,0,1,1,a,\nbob,0,1,1,b,a\n", "log.csv:3: after: 'a' is another user's job"}}) {
    const Exit exit = simulate_dependencies(Scratch(), rows);
    CHECK(exit.code == 2);
    CHECK_MESSAGE(exit.err.find(fault) != std::string::npos, exit.err);
  }
}

}  // namespace gridmarket::testing
