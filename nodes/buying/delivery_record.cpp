#include "nodes/buying/delivery_record.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "nodes/staging/archive_rules.hpp"
#include "nodes/system/files.hpp"
#include "nodes/system/temporary_file.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {
namespace {

/// A file that is absent has the size -1.
DeliveredFile describe_delivered(const std::filesystem::path& folder, const std::string& name) {
  struct stat status{};
  if (stat((folder / name).c_str(), &status) != 0) {
    return {.name = name, .size = {-1}};
  }
  if (S_ISDIR(status.st_mode)) {
    return {.name = name, .is_folder = true};
  }
  return {.name = name, .size = {status.st_size}, .modified = in_nanoseconds(status.st_mtim)};
}

}  // namespace

DeliveryRecord DeliveryRecord::of(std::uint32_t attempt, const std::filesystem::path& folder,
                                  std::vector<std::filesystem::path> names) {
  DeliveryRecord record{attempt, folder};
  std::ranges::sort(names);
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::next(name) == names.end() || !is_within(*std::next(name), *name)) {
      record.files.push_back(describe_delivered(folder, *name));
    }
  }
  return record;
}

std::optional<DeliveryRecord> DeliveryRecord::read(const std::filesystem::path& file) try {
  return exists(file) ? std::optional(decode<DeliveryRecord>(read_whole(file))) : std::nullopt;
} catch (const MalformedBytes&) {
  return std::nullopt;
}

void DeliveryRecord::write(const std::filesystem::path& file) const {
  create_directories(file.parent_path());
  TemporaryFile draft(file);
  write_whole(draft.descriptor(), encode(*this));
  draft.publish_unsynced();
}

bool DeliveryRecord::is_unchanged(const DeliveredFile& file) const {
  return file.size >= Bytes{} && describe_delivered(folder, file.name) == file;
}

void DeliveryRecord::remove_files() const {
  std::error_code not_empty;
  for (const DeliveredFile& file : files) {
    if (is_unchanged(file)) {
      std::filesystem::remove(place_of(file), not_empty);
    }
  }
  std::filesystem::remove(folder, not_empty);
}

}  // namespace gridmarket::nodes
