// The folders of two nodes that have traded, as tests/fixtures/make-nodes stored them.
#include <doctest/doctest.h>

#include <boost/algorithm/string/replace.hpp>

#include "support/grid/rogue.hpp"
#include "support/grid/sandbox.hpp"

namespace gridmarket::testing {
namespace {

struct StoredNodes {
  GridNode& prepare(const std::string& name) {
    GridNode& node = grid.prepare(name);
    using std::filesystem::copy_options;
    copy(stored / name, node.folder(), copy_options::recursive | copy_options::overwrite_existing);
    return node;
  }

  /// What the report said when the folders were stored.
  nlohmann::json then(const std::string& report) const {
    return nlohmann::json::parse(read_file(stored / (report + ".json")));
  }

  const std::filesystem::path stored = source_path("tests/fixtures/nodes");
  Grid grid;
  GridNode& desk = prepare("desk");
};

void check_same_fields(const nlohmann::json& rows, const nlohmann::json& stored,
                       const Words& keys) {
  REQUIRE(rows.size() == stored.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const std::string& key : keys) {
      CHECK(rows[row].at(key) == stored[row].at(key));
    }
  }
}

}  // namespace

TEST_CASE_FIXTURE(StoredNodes, "a stored node opens with all that it had") {
  desk.start();
  check_same_fields(desk.json({"jobs"}), then("jobs"),
                    {"id", "state", "node", "exit_code", "attempts", "cost"});
  check_same_fields(desk.json({"balance"}), then("balance"), {"peer", "balance", "limit"});
  check_same_fields(desk.json({"ledger"}), then("ledger"), {"from", "to", "amount", "task"});
  // Not its state, which follows the date.
  check_same_fields(desk.json({"reservations"}), then("reservations"), {"id", "node", "cores"});
  CHECK(desk.json({"reservations"}).size() == 1);
  CHECK(desk.json({"peers"}).size() == 1);
  CHECK(mentions(desk.run({"revoke", "outcast"}).err, "revoked already"));

  CHECK(desk.ask({"logs", "1"}).ends_with("\n3999\n4000"));
  CHECK(desk.run({"logs", "2"}).err == "broken\n");
  CHECK(desk.ask({"logs", "3"}) == "alpha\nbeta");
  CHECK(desk.run({"wait", "4"}).code == 0);
  CHECK(read_file(desk.desk() / "result") == "late\n");
}

TEST_CASE_FIXTURE(StoredNodes, "two stored nodes go on trading") {
  GridNode& lab = prepare("lab");
  lab.start(sandbox_allowed() ? Words{} : Words{"--no-sandbox"});
  const std::string blank = "no address here";
  const std::string address = to_string(address_of(lab));
  REQUIRE(address.size() == blank.size());
  const std::filesystem::path journal = desk.folder() / "journal.db";
  rename(desk.write("journal", boost::replace_all_copy(read_file(journal), blank, address)),
         journal);
  desk.start();

  CHECK(desk.run({"wait", "5"}).code == 0);
  CHECK(desk.ask({"logs", "5"}) == "patient");
  desk.run({"release", then("reservations")[0]["id"]});
  CHECK(desk.settles_with(lab));
  CHECK(lab.balance_with(desk) >= -then("balance")[0]["balance"].get<double>());
}

}  // namespace gridmarket::testing
