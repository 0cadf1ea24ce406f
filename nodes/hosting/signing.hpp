// Signs listings and statements with a node's key, and checks those of other members.
#pragma once

#include "market/sellers/listing.hpp"
#include "nodes/identity/roster.hpp"
#include "protocols/trade.hpp"

namespace gridmarket::nodes {

/// Throws InputError for a listing that is too large to pass on.
void check_listing_size(const Listing& listing);

void sign_with(const Key& key, Listing& listing);
void sign_with(const Key& key, gridmarket::Statement& statement);

bool is_authentic(const Roster& roster, const Listing& listing);
bool is_authentic(const Roster& roster, const gridmarket::Statement& statement);

}  // namespace gridmarket::nodes
