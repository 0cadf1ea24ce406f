#include "support/browser.hpp"

#include <unistd.h>

#include <sstream>

#include "support/process.hpp"

namespace gridmarket::testing {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%') {
      bytes += static_cast<char>(std::stoi(std::string(text.substr(at + 1, 2)), nullptr, 16));
      at += 2;
    } else {
      bytes += text[at];
    }
  }
  return bytes;
}

}  // namespace

std::size_t ShownPage::count(std::string_view text) const {
  const std::size_t end = dom.find("</main>");
  std::size_t count = 0;
  for (std::size_t at = dom.find(text, dom.find("<main>")); at < end; at = dom.find(text, at + 1)) {
    ++count;
  }
  return count;
}

std::vector<std::string> ShownPage::saved_figures() const {
  constexpr std::string_view kLink = "href=\"data:image/svg+xml,";
  std::vector<std::string> figures;
  for (std::size_t at = dom.find(kLink); at != std::string::npos; at = dom.find(kLink, at)) {
    at += kLink.size();
    figures.push_back(percent_decoded(std::string_view(dom).substr(at, dom.find('"', at) - at)));
  }
  return figures;
}

ShownPage browse(const std::string& url) {
  const Scratch profile;
  std::vector<std::string> command{"chromium",
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--enable-logging=stderr",
                                   "--user-data-dir=" + profile.path().string(),
                                   "--dump-dom",
                                   url};
  if (geteuid() == 0) {
    command.emplace_back("--no-sandbox");
  }
  const Exit exit = Process(command).wait();
  if (exit.code != 0) {
    throw std::runtime_error("chromium failed: " + exit.err);
  }
  ShownPage page{.dom = exit.out};
  std::istringstream log(exit.err);
  for (std::string line; std::getline(log, line);) {
    if (line.find(":CONSOLE") != std::string::npos) {
      page.console += line + '\n';
    }
  }
  return page;
}

ShownPage browse_html(std::string_view html) {
  const Scratch folder;
  return browse("file://" + folder.write("page.html", html).string());
}

}  // namespace gridmarket::testing
