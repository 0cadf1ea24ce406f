#include "nodes/staging/parcel_store.hpp"

#include <fmt/core.h>

#include <charconv>

#include "nodes/identity/digest.hpp"
#include "nodes/staging/draft.hpp"

namespace gridmarket::nodes {
namespace {

/// The inverse of ParcelStore::file.
ParcelId parcel_named(const std::string& stem) {
  const char* end = stem.data() + stem.size();
  std::uint64_t owner = 0;
  std::uint64_t number = 0;
  const char* dash = std::from_chars(stem.data(), end, owner, 16).ptr;
  std::from_chars(std::min(dash + 1, end), end, number, 16);
  return {Party{owner}, number};
}

}  // namespace

ParcelStore::ParcelStore(std::filesystem::path folder, Party self)
    : folder_(std::move(folder)), self_(self) {
  create_directories(folder_);
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (Draft::is_draft(entry)) {
      std::filesystem::remove(entry);
    }
  }
}

ParcelId ParcelStore::pack(std::span<const ParcelItem> items, const ParcelLimits& limits) const {
  const ParcelId parcel{self_, unpredictable_number() | 1U};
  Draft draft(file(parcel));
  pack_archive(items, draft.descriptor(), limits);
  draft.publish();
  return parcel;
}

std::filesystem::path ParcelStore::unpack(ParcelId parcel, const Unpacking& how) const {
  return unpack_archive(file(parcel), how);
}

bool ParcelStore::contains(ParcelId parcel) const {
  return exists(file(parcel));
}

Bytes ParcelStore::size(ParcelId parcel) const {
  return {static_cast<std::int64_t>(file_size(file(parcel)))};
}

std::vector<ParcelId> ParcelStore::list() const {
  std::vector<ParcelId> parcels;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const ParcelId parcel = parcel_named(entry.path().stem());
    if (entry.path() == file(parcel)) {
      parcels.push_back(parcel);
    }
  }
  return parcels;
}

void ParcelStore::remove(ParcelId parcel) const {
  std::filesystem::remove(file(parcel));
}

std::filesystem::path ParcelStore::file(ParcelId parcel) const {
  return folder_ / fmt::format("{}-{:016x}.tar", to_string(parcel.owner), parcel.number);
}

}  // namespace gridmarket::nodes
