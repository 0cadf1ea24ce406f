// Shortening a rumour for those who have its listing, and making it whole again.
#pragma once

#include <optional>

#include "protocols/gossip.hpp"

namespace gridmarket {

/// None if the listing says something else than the one `held`.
std::optional<Amendment> shorten(const Rumour& rumour, const Listing& held);

/// Without a listing, if the amendment is not to the one `held`, which may be null. A signature in
/// it is not yet checked.
Rumour make_whole(const Amendment& amendment, const std::shared_ptr<const Listing>& held);

}  // namespace gridmarket
