#include "nodes/control/client.hpp"

#include "market/input_error.hpp"

namespace gridmarket::nodes {

ControlLine call_node(const std::filesystem::path& folder, std::string_view name,
                      std::string_view request) {
  std::optional<ControlLine> line = connect_to_folder(folder);
  if (!line) {
    throw std::runtime_error("no node is running in " + folder.string() +
                             "; start one with 'gridmarket node', or name its folder with --dir");
  }
  line->send(ControlFrame::Kind::kName, name);
  line->send(ControlFrame::Kind::kRequest, request);
  line->flush();
  return std::move(*line);
}

std::optional<std::string> next_reply(ControlLine& line) {
  ControlFrame frame = line.receive();
  switch (frame.kind) {
    case ControlFrame::Kind::kReply:
      return std::move(frame.body);
    case ControlFrame::Kind::kDone:
      return std::nullopt;
    case ControlFrame::Kind::kBadInput:
      throw InputError(frame.body);
    default:
      throw std::runtime_error(frame.body);
  }
}

}  // namespace gridmarket::nodes
