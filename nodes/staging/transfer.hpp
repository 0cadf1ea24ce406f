// One parcel on its way in: what has come, and what to ask for next.
#pragma once

#include <optional>

#include "nodes/network/reactor.hpp"
#include "nodes/staging/chunks.hpp"
#include "nodes/staging/courier.hpp"
#include "nodes/staging/draft.hpp"

namespace gridmarket::nodes {

class Transfer {
 public:
  Transfer(const ParcelStore& store, ParcelId parcel, const CourierSettings& settings);

  /// Returns whether the chunk was the next one. Throws InputError for a refusal or a parcel that
  /// cannot be right, and std::system_error for our own disk.
  bool take(const ChunkHeader& header, std::string_view bytes);
  /// The parcel is then in the store.
  bool complete() const { return received_ == size_; }

  /// What to ask for now: more of the window, or a probe if nothing has come for too long.
  std::optional<ChunkRequest> next_request();

 private:
  void begin(std::int64_t size);

  const ParcelStore& store_;
  ParcelId parcel_;
  const CourierSettings& settings_;
  std::optional<Draft> draft_;
  std::optional<std::int64_t> size_;
  std::int64_t received_ = 0;
  std::int64_t requested_ = 0;
  Duration retry_time_;
  SteadyClock::time_point retry_at_;
};

}  // namespace gridmarket::nodes
