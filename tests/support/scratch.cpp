#include "support/scratch.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace gridmarket::testing {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "gridmarket-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view content) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string read_file(const std::filesystem::path& file) {
  const std::ifstream in(file, std::ios::binary);
  if (!in) {
    throw std::system_error(errno, std::generic_category(), file);
  }
  std::ostringstream content;
  content << in.rdbuf();
  return content.str();
}

std::filesystem::path source_path(std::string_view relative) {
  return std::filesystem::path(GRIDMARKET_SOURCE) / relative;
}

}  // namespace gridmarket::testing
