#include "formats/charts/page.hpp"

#include <doctest/doctest.h>
#include <pugixml.hpp>

#include <cmath>

#include "support/browser.hpp"

namespace gridmarket::formats {

TEST_CASE("a page draws its figures, and they save as SVG") {
  const Chart bars{
      .title = "Bars", .categories = {"a", "b", "c"}, .series = {{.y = {10, 40, NAN}}}};
  const Chart curve{.series = {{"one", {1, 2, 3}, {5, NAN, 7}, {1, 1, NAN}}, {"two", {1}, {5}}}};
  const Chart empty{.series = {{}}};
  const auto page = testing::browse_html(
      page_html({.sections = {{.blocks = {bars, curve, empty}}, {.title = "Nothing to show"}}}));
  CHECK(page.console == "");
  CHECK(page.count("NaN") == 0);
  CHECK(page.count("Nothing to show") == 0);

  const auto figures = page.saved_figures();
  REQUIRE(figures.size() == 3);
  pugi::xml_document svg;
  REQUIRE(svg.load_string(figures[0].c_str()));
  CHECK(svg.child("svg").attribute("xmlns").value() == std::string("http://www.w3.org/2000/svg"));
  const auto heights = svg.select_nodes("//rect[@class='bar']/@height");
  REQUIRE(heights.size() == 2);
  CHECK(heights[1].attribute().as_double() / heights[0].attribute().as_double() ==
        doctest::Approx(4));
  REQUIRE(svg.load_string(figures[1].c_str()));
  CHECK(svg.select_nodes("//path[@class='band']").size() == 1);
  CHECK(svg.select_nodes("//circle").size() == 3);
}

TEST_CASE("HTML in any text of a page stays text") {
  const std::string name = "<b>{x}</script><!--<script>\x01\xff";
  const Chart chart{name, name, name, {name}, {{name, {}, {1}}, {name, {}, {2}}}};
  const Section section{
      name,
      name,
      {Tiles{{{name, name}}}, Sheet{name, {{name}, {name}}}, Verbatim{name, name}, chart}};
  const auto page = testing::browse_html(page_html({name, name, {section}}));
  CHECK(page.console == "");
  CHECK(page.count("><b>") == 0);
  CHECK(page.count("<td>&lt;b&gt;{x}&lt;/script&gt;") == 1);
  CHECK(page.count("<h1>&lt;b&gt;") == 1);
  CHECK(page.saved_figures().at(0).find('\x01') == std::string::npos);
}

TEST_CASE("the browser fixture hears of a script's error") {
  CHECK(testing::browse_html("<script>absent()</script>").console.find("absent") !=
        std::string::npos);
}

}  // namespace gridmarket::formats
