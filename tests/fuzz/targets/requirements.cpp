// A requirement or a preference on the first line, and on each other a resource's NAME=VALUE.
#include <sstream>

#include "fuzz/target.hpp"
#include "market/input_error.hpp"
#include "market/matching/attribute_table.hpp"
#include "market/matching/language/grammar.hpp"
#include "market/matching/requirement.hpp"
#include "support/described.hpp"

namespace gridmarket::testing {
namespace {

template <class Read>
bool is_read(Read read) {
  try {
    read();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

Attributes attributes_in(std::istream& lines) {
  Attributes attributes;
  for (std::string name, value; std::getline(lines, name, '=') && std::getline(lines, value);) {
    is_read([&] { attributes.set(name, value); });
  }
  return attributes;
}

/// Roles ask one resource at a time, and the matchmaker asks a table. The two must agree.
void check_evaluation(const Requirement& requirement, const Attributes& given) {
  static const Attributes bare;
  static const Attributes workstation =
      described({{"memory", "8GB"}, {"os", "Linux"}, {"clock", "1.1GHz"}, {"voltage", "0.3-30kV"}});
  const AttributeTable table(std::vector{&given, &bare, &workstation});
  const ResourceMask meeting = table.meeting_all(requirement.clauses());
  const Requirement again = Requirement::parse(requirement.text());
  insist(again == requirement, "a requirement's text parses to itself");
  for (std::size_t i = 0; i < table.size(); ++i) {
    const bool met = requirement.met_by(*table.resources()[i]);
    insist(met == (meeting[i] == 1), "the table agrees");
    insist(met == again.met_by(*table.resources()[i]), "a requirement's text means the same");
  }
  const std::string blamed = requirement.blame(table.resources());
  insist(requirement.text().find(blamed) != std::string::npos, "blame falls on a clause");
  is_read([&] { requirement.check_against(table.resources()); });
}

bool accepts_requirement(std::string_view input) {
  std::istringstream lines{std::string(input)};
  std::string text;
  std::getline(lines, text);
  Requirement requirement;
  const bool required = is_read([&] { requirement = Requirement::parse(text); });
  check_evaluation(requirement, attributes_in(lines));
  return is_read([&] { parse_preferences(text); }) || required;
}

std::vector<std::string> requirement_seeds() {
  return {
      "memory >= 4GB and os == linux\nram=2048\nsystem=AIX",
      "RAM>=8000 MB AND Clock=1100MHz && name == 1\nname=1\ncpu_speed=2GHz",
      "not (vendor != 'amd athlon' or !disk < 1TiB) || site = \"x y\"\nvendor=AMD\ndisk=2TB",
      "voltage == 1..10kV and voltage > 300V\nvoltage=1V-2MV",
      "cpu_load <= 50% and time < 90min and link >= 1.5e3Mb/s\ncpu_load=0.2\ntime=2h\nlink=1Gbps",
      "cores > 1 and tilt > -1 and size == 5 nm\ncpus=4\nsize=1..9 nm",
      "max memory weight 2, min cpu_load and os == linux or os == aix weight 0.5",
  };
}

}  // namespace

FuzzTarget requirements_target() {
  return {"requirements", accepts_requirement, requirement_seeds};
}

}  // namespace gridmarket::testing
