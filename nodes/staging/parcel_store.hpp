// The parcels that a node holds: its own, and those that it has fetched.
#pragma once

#include <filesystem>
#include <vector>

#include "market/values/ids.hpp"
#include "nodes/staging/packing.hpp"

namespace gridmarket::nodes {

/// Names its owner, so that no member can pass a parcel off as another's.
struct ParcelId {
  Party owner{};
  /// Never 0.
  std::uint64_t number = 0;

  auto operator<=>(const ParcelId&) const = default;
  GRIDMARKET_FIELDS(owner, number)
};

/// A folder with one archive for each parcel. A parcel is whole and durable, or absent.
/// Any thread may call it.
class ParcelStore {
 public:
  /// Clears away what a crash left unfinished.
  ParcelStore(std::filesystem::path folder, Party self);

  /// Copies the items into a new parcel of our own. Throws as pack_archive() does.
  ParcelId pack(std::span<const ParcelItem> items, const ParcelLimits& limits = {}) const;
  std::filesystem::path unpack(ParcelId parcel, const Unpacking& how) const;

  bool contains(ParcelId parcel) const;
  Bytes size(ParcelId parcel) const;
  std::vector<ParcelId> list() const;
  void remove(ParcelId parcel) const;

  Party self() const { return self_; }
  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path file(ParcelId parcel) const;

 private:
  std::filesystem::path folder_;
  Party self_;
};

}  // namespace gridmarket::nodes
