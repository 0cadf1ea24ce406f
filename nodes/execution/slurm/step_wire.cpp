#include "nodes/execution/slurm/step_wire.hpp"

#include "protocols/archive.hpp"

namespace gridmarket {

template <std::same_as<std::filesystem::path> Path>
void save(WireWriter& out, const Path& place) {
  out(place.empty() ? std::string() : absolute(place).string());
}

template <std::same_as<std::filesystem::path> Path>
void load(WireReader& in, Path& place) {
  std::string text;
  in(text);
  place = text;
}

namespace nodes {

template <class Value>
std::string to_step_wire(const Value& value) {
  return gridmarket::encode(value);
}

template <class Value>
Value from_step_wire(std::string_view bytes) {
  return gridmarket::decode<Value>(bytes);
}

template std::string to_step_wire(const StepSettings&);
template std::string to_step_wire(const Job&);
template std::string to_step_wire(const JobEnd&);
template StepSettings from_step_wire(std::string_view);
template Job from_step_wire(std::string_view);
template JobEnd from_step_wire(std::string_view);

}  // namespace nodes
}  // namespace gridmarket
