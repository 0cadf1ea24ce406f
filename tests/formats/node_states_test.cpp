#include "formats/node_states.hpp"

#include <doctest/doctest.h>

#include "market/input_error.hpp"
#include "support/described.hpp"
#include "support/random_grid.hpp"

namespace gridmarket::formats {
namespace {

std::string fault_in_nodes(const std::string& nodes) {
  try {
    parse_node_states("<node_states>\n" + nodes + "\n</node_states>");
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace

TEST_CASE("node states are read under the names that requirements use") {
  const auto nodes = parse_node_states(
      "<?xml version='1.0' encoding='ISO-8859-1'?><node_states><node><node_id>n\xe9</node_id>"
      "<Resources><memory><ram_size>512MB</ram_size></memory><disk/>"
      "<devices><Input_devices>Pen\n   Input</Input_devices></devices>"
      "<Microscope><Voltage>0.3-30kV</Voltage></Microscope></Resources></node></node_states>");
  REQUIRE(nodes.size() == 1);
  CHECK(nodes[0] == testing::described({{"name", "né"},
                                        {"memory", "512MB"},
                                        {"input_devices", "Pen Input"},
                                        {"microscope.voltage", "0.3-30kV"}}));
}

TEST_CASE("node states read back as they were written") {
  std::vector<Attributes> nodes = testing::random_grid(20, 1);
  nodes[0].set("note", "<b> & </node>");
  nodes[0].set("cpu", "Xeon");
  const std::string xml = write_node_states(nodes);
  CHECK(xml.find("<ram_size>") != std::string::npos);
  CHECK(parse_node_states(xml) == nodes);
}

TEST_CASE("faulty node states are refused with the line") {
  const std::string first = "<node><node_id>1</node_id></node>\n";
  CHECK(fault_in_nodes(first + "<node></nod>").starts_with("line 3: malformed XML"));
  CHECK(fault_in_nodes(first + "<node/>") == "line 3: this node has no node_id");
  CHECK(fault_in_nodes(first + first) == "line 3: node_id '1' is used twice");
  CHECK(fault_in_nodes("<host/>") == "line 2: expected <node>, but found <host>");
  CHECK(fault_in_nodes("<node><os>a</os>\n<os>b</os></node>") == "line 3: os is given twice");
  CHECK(fault_in_nodes("<node><ram>3GHz</ram></node>").starts_with("line 2: '3GHz' has unlike"));
  CHECK_THROWS_AS(parse_node_states(""), InputError);
  CHECK_THROWS_AS(read_node_states("no-such-file.xml"), InputError);
}

TEST_CASE("deeply nested node states are refused") {
  std::string opening;
  std::string closing;
  for (int depth = 0; depth < 100'000; ++depth) {
    opening += "<Resources>";
    closing += "</Resources>";
  }
  CHECK(fault_in_nodes("<node>" + opening + "x" + closing + "</node>")
            .starts_with("line 2: an attribute's name has at most"));
}

}  // namespace gridmarket::formats
