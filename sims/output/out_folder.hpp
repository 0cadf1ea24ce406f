// The folder that a command's results go to: whole files or none, and never over a user's own.
#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace gridmarket::sims {

using Inputs = std::span<const std::filesystem::path>;

/// The right to write some files in a folder. A manifest there records the version, the command and
/// the files that it wrote. Only those files are ever replaced, and only by the same command.
class FolderClaim {
 public:
  /// Writes the file at a place among the names.
  using Writer = std::function<void(std::ostream&, std::size_t)>;

  /// Leaves nothing behind. Throws InputError if the folder cannot be written, or if a name there
  /// is taken by one of `inputs` or by anything but an earlier result.
  FolderClaim(std::filesystem::path path, std::string_view command, std::vector<std::string> names,
              Inputs inputs);

  /// Writes the files aside, each on its own thread, and moves them in once all are whole.
  void publish(const Writer& write) const;

 private:
  std::string manifest() const;

  std::filesystem::path path_;
  std::string command_;
  std::vector<std::string> names_;
};

/// A claim made before the work, for a table of files that are written from its `Product`.
template <class Product>
class OutFolder {
 public:
  struct File {
    const char* name;
    void (*write)(std::ostream&, const Product&);
  };

  OutFolder(std::filesystem::path path, std::string_view command, std::span<const File> files,
            Inputs inputs)
      : files_(files), claim_(std::move(path), command, names(), inputs) {}

  void publish(const Product& product) const {
    claim_.publish(
        [&](std::ostream& out, std::size_t place) { files_[place].write(out, product); });
  }

 private:
  std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const File& file : files_) {
      names.emplace_back(file.name);
    }
    return names;
  }

  std::span<const File> files_;
  FolderClaim claim_;
};

/// "gridmarket 1.2.3"
std::string program_version();

}  // namespace gridmarket::sims
