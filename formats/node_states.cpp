#include "formats/node_states.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <sstream>

#include "market/input_error.hpp"
#include "market/matching/language/vocabulary.hpp"
#include "market/matching/language/words.hpp"

namespace gridmarket::formats {
namespace {

struct PaperElement {
  const char* attribute;
  const char* group;
  const char* element;
};

constexpr auto kPaperElements = std::to_array<PaperElement>({
    {"clock", "cpu", "cpu_speed"},
    {"cpu_load", "cpu", "cpu_load"},
    {"memory", "memory", "ram_size"},
    {"memory_use", "memory", "ram_usage"},
    {"input_devices", "devices", "Input_devices"},
    {"output_devices", "devices", "output_devices"},
});

std::string attribute_at_path(const std::string& path) {
  for (const auto& [attribute, group, element] : kPaperElements) {
    if (same_word(path, fmt::format("{}.{}", group, element))) {
      return attribute;
    }
  }
  return path;
}

/// An element's text, with each run of blanks and line breaks as one space.
std::string unwrapped_text(pugi::xml_node element) {
  std::string whole;
  for (const pugi::xml_node part : element) {
    whole += part.value();
  }
  std::istringstream words(whole);
  std::string text;
  for (std::string word; words >> word;) {
    text += text.empty() ? word : " " + word;
  }
  return text;
}

bool is_xml_element(pugi::xml_node node) {
  return node.type() == pugi::node_element;
}

class NodeStatesReader {
 public:
  explicit NodeStatesReader(std::string_view xml)
      : xml_(xml), parsed_(document_.load_buffer(xml.data(), xml.size())) {}

  std::vector<Attributes> nodes() const {
    if (!parsed_) {
      throw fault(parsed_.offset, fmt::format("malformed XML: {}", parsed_.description()));
    }
    std::vector<Attributes> result;
    std::set<std::string> names;
    for (const pugi::xml_node table : document_) {
      expect(table, "node_states");
      for (const pugi::xml_node node : table) {
        expect(node, "node");
        gather(node, "", result.emplace_back());
        const std::string_view name = result.back().text("name");
        if (name.empty()) {
          throw fault(node.offset_debug(), "this node has no node_id");
        }
        if (!names.emplace(name).second) {
          throw fault(node.offset_debug(), fmt::format("node_id '{:.80}' is used twice", name));
        }
      }
    }
    return result;
  }

 private:
  void expect(pugi::xml_node node, std::string_view name) const {
    if (node.name() != name) {
      const std::string found =
          is_xml_element(node) ? fmt::format("<{:.80}>", node.name()) : "text";
      throw fault(node.offset_debug(), fmt::format("expected <{}>, but found {}", name, found));
    }
  }

  /// The limit on a name's length bounds this recursion.
  void gather(pugi::xml_node parent, const std::string& prefix, Attributes& node) const {
    for (const pugi::xml_node element : parent) {
      if (!is_xml_element(element)) {
        throw fault(element.offset_debug(), "text stands where an element should");
      }
      const std::string path = prefix + element.name();
      if (!element.find_child(is_xml_element) || path.size() > kLongestAttributeName) {
        keep(element, attribute_at_path(path), node);
      } else {
        const bool wrapper = parent.parent().parent() == document_ && same_word(path, "Resources");
        gather(element, wrapper ? "" : path + ".", node);
      }
    }
  }

  void keep(pugi::xml_node element, const std::string& name, Attributes& node) const {
    try {
      if (node.find(name) != nullptr) {
        throw InputError(fmt::format("{} is given twice", name));
      }
      if (const std::string text = unwrapped_text(element); !text.empty()) {
        node.set(name, text);
      }
    } catch (const InputError& error) {
      throw fault(element.offset_debug(), error.what());
    }
  }

  /// pugixml's offsets count UTF-8, in which Latin-1's upper half takes two bytes.
  InputError fault(std::ptrdiff_t offset, const std::string& cause) const {
    const bool latin = parsed_.encoding == pugi::encoding_latin1;
    int line = 1;
    for (auto letter = xml_.begin(); letter != xml_.end() && offset > 0; ++letter) {
      line += *letter == '\n' ? 1 : 0;
      offset -= latin && (*letter & 0x80) != 0 ? 2 : 1;
    }
    return InputError(cause).at(fmt::format("line {}", line));
  }

  std::string_view xml_;
  pugi::xml_document document_;
  pugi::xml_parse_result parsed_;
};

pugi::xml_node element_for(pugi::xml_node resources, const std::string& attribute) {
  const auto known = std::ranges::find(kPaperElements, attribute, &PaperElement::attribute);
  if (known == kPaperElements.end()) {
    return resources.append_child(attribute.c_str());
  }
  pugi::xml_node group = resources.find_child([&](pugi::xml_node child) {
    return child.name() == std::string_view(known->group) && child.find_child(is_xml_element);
  });
  return (group ? group : resources.append_child(known->group)).append_child(known->element);
}

}  // namespace

std::vector<Attributes> parse_node_states(std::string_view xml) {
  return NodeStatesReader(xml).nodes();
}

std::vector<Attributes> read_node_states(const std::filesystem::path& file) {
  try {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error) {
      throw InputError(error.message());
    }
    if (size > kLargestNodeStates) {
      throw InputError(fmt::format("larger than the limit of {} MiB", kLargestNodeStates >> 20));
    }
    std::string xml(size, '\0');
    if (!std::ifstream(file, std::ios::binary).read(xml.data(), std::ssize(xml))) {
      throw InputError("cannot be read");
    }
    return parse_node_states(xml);
  } catch (const InputError& error) {
    throw error.at(file.string());
  }
}

std::string write_node_states(std::span<const Attributes> nodes) {
  pugi::xml_document document;
  pugi::xml_node table = document.append_child("node_states");
  for (const Attributes& attributes : nodes) {
    pugi::xml_node node = table.append_child("node");
    const pugi::xml_node id = node.append_child("node_id");
    const pugi::xml_node resources = node.append_child("Resources");
    for (const Attribute& attribute : attributes) {
      const pugi::xml_node element =
          attribute.name == "name" ? id : element_for(resources, attribute.name);
      element.text().set(attribute.text.c_str());
    }
  }
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace gridmarket::formats
