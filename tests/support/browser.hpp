// Opens pages in a real headless Chromium, which is found on PATH.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridmarket::testing {

struct ShownPage {
  /// The document after its scripts have run, as HTML.
  std::string dom;
  /// What the page wrote to the console, uncaught errors included.
  std::string console;

  /// How often `text` is in the `main` element, which holds none of the page's scripts or data.
  std::size_t count(std::string_view text) const;
  /// The files that its "Save SVG" links give.
  std::vector<std::string> saved_figures() const;
};

/// Throws if the browser fails.
ShownPage browse(const std::string& url);

ShownPage browse_html(std::string_view html);

}  // namespace gridmarket::testing
