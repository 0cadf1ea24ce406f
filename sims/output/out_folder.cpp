#include "sims/output/out_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <future>

#include "market/input_error.hpp"

namespace gridmarket::sims {
namespace {

constexpr const char* kManifest = "manifest.json";

/// A hidden folder inside `folder`. When it goes, so do the folders made for it, if still empty.
class DraftFolder {
 public:
  explicit DraftFolder(const std::filesystem::path& folder) {
    std::error_code error;
    for (auto above = folder; above.has_relative_path() && !exists(above, error);
         above = above.parent_path()) {
      made_.push_back(above);
    }
    create_directories(folder, error);
    path_ = folder / ".draft-XXXXXX";
    if (!error && mkdtemp(path_.data()) == nullptr) {
      error.assign(errno, std::generic_category());
    }
    if (error) {
      remove_made();
      throw InputError(fmt::format("cannot write to '{}': {}", folder.string(), error.message()));
    }
  }

  ~DraftFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
    remove_made();
  }

  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ + '/' + name; }

 private:
  void remove_made() const {
    for (const std::filesystem::path& folder : made_) {
      rmdir(folder.c_str());
    }
  }

  std::string path_;
  /// Innermost first.
  std::vector<std::filesystem::path> made_;
};

void write_draft(const OutFile& file, const DraftFolder& drafts,
                 const std::filesystem::path& folder) {
  std::ofstream out(drafts / file.name, std::ios::binary);
  file.write(out);
  out.close();
  if (!out) {
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("cannot write '{}'", (folder / file.name).string()));
  }
}

}  // namespace

OutFolder::OutFolder(std::filesystem::path path, std::string command, std::vector<OutFile> files,
                     const std::vector<std::filesystem::path>& inputs)
    : path_(std::move(path)), command_(std::move(command)), files_(std::move(files)) {
  const DraftFolder trial(path_);
  // The manifest moves in first, so that no file of ours is ever there without it.
  files_.insert(files_.begin(), manifest());
  const std::vector<std::string> earlier = earlier_results();
  for (const OutFile& file : files_) {
    const std::filesystem::path target = path_ / file.name;
    const auto status = symlink_status(target);
    const auto is_target = [&](const std::filesystem::path& input) {
      std::error_code absent;
      return equivalent(input, target, absent);
    };
    if (std::ranges::any_of(inputs, is_target)) {
      throw InputError("the results would replace this input; choose another --out folder")
          .at(target.string());
    }
    if (exists(status) && (!is_regular_file(status) || std::ranges::count(earlier, file.name) == 0)) {
      throw InputError(fmt::format("not a result of 'gridmarket {}', so it will not be replaced; "
                                   "move it, or choose another --out folder",
                                   command_))
          .at(target.string());
    }
  }
}

std::vector<std::string> OutFolder::earlier_results() const {
  if (!is_regular_file(path_ / kManifest)) {
    return {};
  }
  try {
    const auto manifest = nlohmann::json::parse(std::ifstream(path_ / kManifest));
    if (manifest.at("command") == "gridmarket " + command_) {
      return manifest.at("files");
    }
    return {};
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

OutFile OutFolder::manifest() const {
  std::vector<std::string> names{kManifest};
  for (const OutFile& file : files_) {
    names.push_back(file.name);
  }
  const nlohmann::ordered_json json{
      {"version", GRIDMARKET_VERSION}, {"command", "gridmarket " + command_}, {"files", names}};
  return {kManifest, [text = json.dump(2)](std::ostream& out) { out << text << '\n'; }};
}

void OutFolder::publish() const {
  const DraftFolder drafts(path_);
  std::vector<std::future<void>> writing;
  writing.reserve(files_.size());
  for (const OutFile& file : files_) {
    writing.push_back(std::async(std::launch::async, [&] { write_draft(file, drafts, path_); }));
  }
  for (std::future<void>& written : writing) {
    written.get();
  }
  for (const OutFile& file : files_) {
    rename(drafts / file.name, path_ / file.name);
  }
}

std::string program_version() {
  return "gridmarket " GRIDMARKET_VERSION;
}

}  // namespace gridmarket::sims
