// Where a message goes: one role of one party.
#pragma once

#include "market/values/ids.hpp"

namespace gridmarket {

/// kHost is the sender of timers, of news of work, and of the owner's commands.
enum class RoleKind : std::uint8_t {
  kHost,
  kUser,
  kBroker,
  kResource,
  kMetaBroker,
  kInformationServer,
};
inline constexpr std::size_t kRoleKinds = 6;

struct Address {
  Party party = kNobody;
  RoleKind role = RoleKind::kHost;

  bool operator==(const Address&) const = default;
};

constexpr Address user_of(Party party) {
  return {party, RoleKind::kUser};
}
constexpr Address broker_of(Party party) {
  return {party, RoleKind::kBroker};
}
constexpr Address resource_of(Party party) {
  return {party, RoleKind::kResource};
}
constexpr Address meta_broker_of(Party party) {
  return {party, RoleKind::kMetaBroker};
}
constexpr Address information_server_of(Party party) {
  return {party, RoleKind::kInformationServer};
}

}  // namespace gridmarket
