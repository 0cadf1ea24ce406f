// A plain listing for tests of roles.
#pragma once

#include <memory>

#include "market/sellers/listing.hpp"

namespace gridmarket::testing {

inline std::shared_ptr<const Listing> listed(Party party, int cores = 1,
                                             std::uint64_t version = 1) {
  auto listing = std::make_shared<Listing>();
  listing->party = party;
  listing->version = version;
  listing->cores = cores;
  return listing;
}

}  // namespace gridmarket::testing
