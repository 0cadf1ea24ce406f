#include "formats/charts/page.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "embedded/charts_js.hpp"
#include "embedded/d3_js.hpp"
#include "embedded/page_css.hpp"
#include "embedded/page_html.hpp"
#include "embedded/page_js.hpp"

namespace gridmarket::formats {
namespace {

nlohmann::json block_json(const Tiles& block) {
  return {{"kind", "tiles"}, {"tiles", block.tiles}};
}

nlohmann::json block_json(const Sheet& block) {
  return {{"kind", "table"}, {"title", block.title}, {"rows", block.rows}};
}

nlohmann::json block_json(const Verbatim& block) {
  return {{"kind", "verbatim"}, {"title", block.title}, {"text", block.text}};
}

nlohmann::json block_json(const Chart& block) {
  auto series = nlohmann::json::array();
  for (const Series& each : block.series) {
    series.push_back({{"name", each.name}, {"x", each.x}, {"y", each.y}, {"margin", each.margin}});
  }
  return {{"kind", "chart"},         {"title", block.title},           {"xLabel", block.x_label},
          {"yLabel", block.y_label}, {"categories", block.categories}, {"series", series}};
}

nlohmann::json section_json(const Section& section) {
  auto blocks = nlohmann::json::array();
  for (const Block& block : section.blocks) {
    blocks.push_back(std::visit([](const auto& each) { return block_json(each); }, block));
  }
  return {{"title", section.title}, {"note", section.note}, {"blocks", blocks}};
}

}  // namespace

std::string page_json(const Page& page) {
  auto sections = nlohmann::json::array();
  for (const Section& section : page.sections) {
    if (!section.blocks.empty()) {
      sections.push_back(section_json(section));
    }
  }
  const nlohmann::json json{
      {"title", page.title}, {"subtitle", page.subtitle}, {"sections", sections}};
  return boost::replace_all_copy(
      json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), "<", "\\u003c");
}

std::string page_html(const Page& page, std::string_view own_script) {
  return fmt::format(fmt::runtime(embedded::page_html()), fmt::arg("style", embedded::page_css()),
                     fmt::arg("d3", embedded::d3_js()), fmt::arg("charts", embedded::charts_js()),
                     fmt::arg("script", embedded::page_js()), fmt::arg("own_script", own_script),
                     fmt::arg("page", page_json(page)));
}

}  // namespace gridmarket::formats
