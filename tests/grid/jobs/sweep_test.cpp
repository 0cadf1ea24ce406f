// Arrays over numbers, rows and files, and running them again, through real nodes.
#include <doctest/doctest.h>

#include <csignal>

#include "grid/jobs/shell.hpp"

namespace gridmarket::testing {
namespace {

struct SweepGrid {
  /// Submits, waits, and gives what the items printed.
  std::string logs_of(const std::string& arguments) const {
    return printed_by(buyer, "gridmarket logs $(gridmarket submit --wait " + arguments + ")");
  }
  std::string refusal_of(const std::string& arguments) const {
    return refusal_by(buyer, "gridmarket submit " + arguments);
  }
  std::string file(const std::string& name) const { return read_file(buyer.desk() / name); }
  std::string states_of(const std::string& id) const {
    return column_of(buyer, id, "state").dump();
  }

  Grid grid;
  GridNode& buyer = grid.add("buyer", {.cores = 0});
  GridNode& seller = grid.add("seller", {.cores = 3});
};

}  // namespace

TEST_CASE_FIXTURE(SweepGrid, "an array takes steps and lists, and items keep their numbers") {
  CHECK(logs_of("--array 200,1-7:3,4,9 -- echo {}") == "1\n4\n7\n9\n200\n");
  CHECK(buyer.ask({"logs", "1.9"}) == "9");
  CHECK(mentions(refusal_by(buyer, "gridmarket logs 1.2"), "job 1 has no item 2"));
  CHECK(mentions(buyer.ask({"jobs"}), "1[1-200]"));
  // Items that never leave are stored as one run.
  CHECK(shell(buyer, "gridmarket submit --cores 99 --array 0-4:2,10-11 -- true").code == 1);
  CHECK(column_of(buyer, "2", "id").dump() == R"(["2.0","2.2","2.4","2.10","2.11"])");

  CHECK(logs_of("--array 5 --placeholder @ --env N=x@ -- sh -c 'echo $N @ {}'") == "x5 5 {}\n");
  CHECK(printed_by(buyer, "OWN=mine gridmarket run --env OWN -- printenv OWN") == "mine\n");
  for (const char* numbers : {"1-9:0", "1,,2", "3:2", "9-1", "1-9%0", "1-", "1-9,", "a"}) {
    CHECK(mentions(refusal_of(std::string("--array ") + numbers + " -- true"), "--array: "));
  }
  CHECK(mentions(refusal_of("--array 1-6000000,1-6000000 -- true"), "from 1 to 10000000 items"));
  CHECK(mentions(refusal_of("--array 0-100000 --input {} -- true"), "at most 100000"));
  CHECK(mentions(refusal_of("--after $(seq -s, 10001) -- true"), "at most 10000 jobs"));
  CHECK(mentions(refusal_of("--name $(printf %0257d 0) -- true"), "at most 256 bytes"));
  CHECK(mentions(refusal_of("--max-running 2 -- true"), "--max-running needs --array"));
}

TEST_CASE_FIXTURE(SweepGrid, "a table gives the same items however it was saved") {
  for (const char* table : {"seed,the label\n1,\"a, {seed} $(x)\"\n2,\n",
                            "\xEF\xBB\xBFseed;the label\r\n\r\n1;a, {seed} $(x)\r\n;\r\n2\r\n",
                            "My sweep\n\nThe Label\tSEED\tother\n a, {seed} $(x) \t1\t\n\t2\tz"}) {
    buyer.write("table.csv", table);
    CHECK(logs_of("--each-row table.csv -- echo {} {seed} '<{the label}>' '${seed}' '{{print}}'") ==
          "1 1 <a, {seed} $(x)> ${seed} {print}\n2 2 <> ${seed} {print}\n");
  }
  buyer.write("table.csv", "seed,size\n1,2\n../up,4\n");
  CHECK(mentions(refusal_of("--each-row table.csv -- echo {sead}"),
                 "table.csv:1: unknown column 'sead'"));
  CHECK(mentions(refusal_of("--each-row table.csv --output {seed}.txt -- true"), "item 2"));
  CHECK(mentions(refusal_of("--each-row table.csv --output-dir res/{seed} -- true"),
                 "--output-dir: takes no placeholder"));
  buyer.write("table.csv", "id,learning.rate\n1,control\n2,sample\n3,x\n");
  for (const std::string name : {"sample", "learning.rte", "learning rate", "größe"}) {
    CHECK(mentions(refusal_of("--each-row table.csv -- echo '{" + name + "}'"),
                   "table.csv:1: unknown column '" + name + "'"));
  }
  for (const auto& [table, fault] : {std::pair{"a,b\n1,2,3\n", "bad.csv:2: the row has 3 cells"},
                                     {"a,a\n1,2\n", "bad.csv:1: two columns are named 'a'"},
                                     {"a,b\n\n\"1,2\n", "bad.csv:3: a quote is never closed"},
                                     {"a,b\n", "bad.csv: has no rows"},
                                     {"\n", "bad.csv: has no row that names"}}) {
    buyer.write("bad.csv", table);
    CHECK(mentions(refusal_of("--each-row bad.csv -- echo {a}"), fault));
  }
}

TEST_CASE_FIXTURE(SweepGrid, "each item gets its own inputs alone, and patterns bring outputs") {
  buyer.write("data/1.txt", "one\n");
  buyer.write("data/2.txt", "two\n");
  buyer.write("common", "all\n");
  CHECK(logs_of("--array 1-2 --input data/{}.txt --input common -- sh -c 'ls; cat *'") ==
        "1.txt\ncommon\none\nall\n2.txt\ncommon\ntwo\nall\n");
  CHECK(logs_of("--array 1-2 --stdin data/{}.txt -- cat") == "one\ntwo\n");
  CHECK(mentions(refusal_of("--array 1-3 --input data/{}.txt -- true"),
                 "item 3: --input 'data/3.txt'"));

  logs_of(
      "--array 1-2 --keep-paths --input data/{}.txt --output 'out/deep/*.txt' --output-dir to "
      "-- sh -c 'cp data/{}.txt out/deep; touch out/deep/other.log out/deep/.hidden.txt'");
  CHECK(printed_by(buyer, "find to -mindepth 1 | sort | xargs") ==
        "to/1 to/1/out to/1/out/deep to/1/out/deep/1.txt to/2 to/2/out to/2/out/deep "
        "to/2/out/deep/2.txt\n");
  // A failed item does not replace the result that is there.
  CHECK(shell(buyer,
              "gridmarket submit --wait --array 1 --keep-paths --output out/deep/1.txt "
              "--output-dir to -- sh -c 'echo half >out/deep/1.txt; false'")
            .code == 1);
  CHECK(file("to/1/out/deep/1.txt") == "one\n");
  CHECK(file("to/gridmarket-4/1/out/deep/1.txt") == "half\n");

  buyer.write("a.csv", "old");
  printed_by(buyer, "gridmarket run --output '*.csv' -- sh -c 'echo new | tee a.csv b.csv c.txt'");
  CHECK(printed_by(buyer, "cat *.csv; ls *.txt || true") == "new\nnew\n");
  CHECK(mentions(shell(buyer, "gridmarket run --output '*.png' -- true").err,
                 "its output '*.png' is missing"));
  // A pattern finds nothing through a link that leaves the job's folder.
  CHECK(shell(buyer, "gridmarket run --output 'etc/pass*' -- ln -s /etc etc").code != 0);
  CHECK(!exists(buyer.desk() / "etc"));
  CHECK(mentions(refusal_of("--keep-paths --input /etc/passwd -- true"), "a relative path"));
  CHECK(buyer.tidies_up());
}

TEST_CASE_FIXTURE(SweepGrid, "caps hold across a restart, and single items can be cancelled") {
  buyer.ask(with_script({"submit", "--array", "1-6%2"}, grid.gate()));
  REQUIRE(buyer.reaches("1.2", "active"));
  // A later job finds the third core free.
  CHECK(buyer.ask({"run", "--", "echo", "free"}) == "free");
  CHECK(states_of("1") == R"(["active","active","ready","ready","ready","ready"])");
  CHECK(mentions(refusal_by(buyer, "gridmarket cancel 1.2 77"), "there is no job 77"));
  buyer.ask({"cancel", "1.5", "1.1"});
  REQUIRE(buyer.reaches("1.3", "active"));
  buyer.stop(SIGKILL);
  buyer.start();
  CHECK(buyer.ask({"run", "--", "echo", "free"}) == "free");
  CHECK(states_of("1") == R"(["aborted","active","active","ready","aborted","ready"])");
  grid.open_gate();
  CHECK(buyer.run({"wait", "1.2", "1.6", "2"}).code == 0);
  CHECK(buyer.run({"wait", "1", "2"}).code == 1);
  buyer.ask({"retry", "1"});
  CHECK(buyer.run({"wait", "1"}).code == 0);
  CHECK(column_of(buyer, "1", "attempts").dump() == "[2,1,1,1,1,1]");
}

TEST_CASE_FIXTURE(SweepGrid, "an array halts at its cap on failures, and a retry runs the rest") {
  buyer.write("lines", "a\nb\nc\nd\ne\nf\n");
  buyer.write("input", "kept\n");
  const Exit first = buyer.run(with_script(
      {"submit", "--wait", "--each-line", "lines", "--input", "input", "--output", "*.out",
       "--max-running", "1", "--max-failures", "2"},
      "if [ {} = a ] || [ -e " + grid.shared("gate").string() +
          " ]; then cp input {}.out; echo good {}; else touch half.out; echo bad {}; false; fi"));
  CHECK(mentions(first.err, "job 1.2 failed"));
  CHECK(states_of("1") == R"(["done","failed","failed","aborted","aborted","aborted"])");
  CHECK(buyer.job("1.5")["reason"] == "too many other items had failed");
  CHECK(mentions(refusal_by(buyer, "gridmarket retry 1.2"), "name the whole array"));

  buyer.write("input", "changed\n");
  buyer.stop(SIGKILL);
  buyer.start();
  grid.open_gate();
  CHECK(mentions(buyer.run({"retry", "1"}).err, "runs 5 of its 6 items again"));
  CHECK(buyer.run({"wait", "1"}).code == 0);
  CHECK(buyer.ask({"logs", "1"}) == "good a\ngood b\ngood c\ngood d\ngood e\ngood f");
  CHECK(buyer.ask({"logs", "1.2", "--attempt", "1"}) == "bad b");
  CHECK(printed_by(buyer, "cd gridmarket-1/2; ls; cat *") == "b.out\nkept\n");
  CHECK(mentions(buyer.run({"retry", "1"}).err, "nothing runs again"));
  CHECK(buyer.settles_with(seller));
  double cost = 0;
  for (const double each : column_of(buyer, "1", "cost")) {
    cost += each;
  }
  CHECK(cost == doctest::Approx(-buyer.balance_with(seller)));
  CHECK(buyer.tidies_up());

  CHECK(shell(buyer, "gridmarket run --input input -- false </dev/null").code == 1);
  CHECK(buyer.run({"retry", "2"}).code == 2);
}

TEST_CASE_FIXTURE(SweepGrid, "jobs shows a job's name, its cost so far, and what it used") {
  // The shell holds 30 MB in a variable.
  const std::string script =
      "x=$(head -c 30000000 /dev/zero | tr '\\0' x); echo done >out; " + grid.gate();
  buyer.ask(with_script({"submit", "--name", "a fit", "--output", "out"}, script));
  REQUIRE(eventually([&] { return buyer.job("1")["cost"] > 0; }));
  const nlohmann::json running = buyer.job("1");
  CHECK(running["state"] == "active");
  CHECK(running["elapsed"] > 0);
  CHECK(running["max_rss"].is_null());
  grid.open_gate();
  buyer.ask({"wait", "1"});
  const nlohmann::json job = buyer.job("1");
  CHECK(job["name"] == "a fit");
  CHECK(job["command"] == Words{"sh", "-c", script});
  CHECK(job["outputs"] == Words{canonical(buyer.desk() / "out")});
  CHECK(job["cpu_seconds"] > 0);
  CHECK(job["elapsed"] > 0);
  CHECK(job["max_rss"] > 30'000'000);
  CHECK(job["max_rss"] < 300'000'000);
  CHECK(mentions(buyer.ask({"jobs"}), "a fit"));
  CHECK(mentions(refusal_of("--name $'two\\nlines' -- true"), "name: must be one line"));
}

}  // namespace gridmarket::testing
