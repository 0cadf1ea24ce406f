#include <fmt/format.h>
#include <sys/wait.h>

#include <sstream>

#include "soak/checks.hpp"

namespace gridmarket::testing {
namespace {

/// Files and empty folders. Those that go meanwhile may be missed.
std::set<std::filesystem::path> leaves_under(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> leaves;
  std::error_code gone;
  std::filesystem::recursive_directory_iterator entry(folder, gone);
  for (; entry != end(entry); entry.increment(gone)) {
    leaves.erase(entry->path().parent_path());
    leaves.insert(entry->path());
  }
  return leaves;
}

void check_desk(const Soak& soak, const GridNode& buyer, Breaches& breaches) {
  std::set<std::filesystem::path> found = leaves_under(buyer.desk());
  found.erase(buyer.desk() / kSoakInput);
  for (const PlacedOrder& order : soak.orders()) {
    if (order.buyer != &buyer || order.kind != PlacedOrder::Kind::kWithFiles) {
      continue;
    }
    for (int item = 1; item <= order.tasks; ++item) {
      const auto [name, content] = order.written_by(item);
      if (found.erase(buyer.desk() / name) == 0 || read_file(buyer.desk() / name) != content) {
        breaches.push_back(fmt::format("{}'s output {} is missing or wrong", buyer.name(), name));
      }
    }
  }
  for (const std::filesystem::path& stray : found) {
    breaches.push_back(stray.string() + " is left behind");
  }
}

void check_folder(const GridNode& node, Breaches& breaches) {
  for (const std::filesystem::path& leaf : leaves_under(node.folder())) {
    const std::filesystem::path name = leaf.lexically_relative(node.folder());
    const bool kept = *name.begin() == "logs"
                          ? (leaf.filename() == "out" || leaf.filename() == "delivered") &&
                                !mentions(name.string(), "/.")
                          : !name.has_parent_path() || is_directory(leaf);
    if (!kept) {
      breaches.push_back(leaf.string() + " is left behind");
    }
  }
}

/// Collects those that have ended.
bool has_children() {
  pid_t child = 0;
  while ((child = waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return child == 0;
}

}  // namespace

Breaches check_files(const Soak& soak) {
  Breaches breaches;
  for (const GridNode* node : soak.nodes()) {
    check_desk(soak, *node, breaches);
    check_folder(*node, breaches);
  }
  return breaches;
}

Breaches check_remains(const Soak& soak) {
  Breaches breaches;
  if (has_children()) {
    breaches.emplace_back("a process has outlived its node");
  }
  for (const auto& [name, log] : soak.logs()) {
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
      if (mentions(line, " error: ") || mentions(line, "a role failed") ||
          mentions(line, "refused a message")) {
        breaches.push_back(fmt::format("{} logged: {}", name, line));
      }
    }
  }
  return breaches;
}

}  // namespace gridmarket::testing
