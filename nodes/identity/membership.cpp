#include "nodes/identity/membership.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "market/input_error.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {

std::string Membership::first_state(const Roster& roster) {
  return encode(State{roster.records()});
}

Membership::Membership(Key key, std::string_view state, Store store)
    : key_(std::move(key)), store_(std::move(store)) {
  try {
    auto stored = decode<State>(state);
    roster_ = std::make_shared<const Roster>(stored.records);
    invitations_ = std::move(stored.invitations);
  } catch (const MalformedBytes& error) {
    throw InputError(error.what()).at("the stored roster is damaged");
  }
  if (roster_->find(key_.party()) == nullptr) {
    throw InputError(
        "this node's key is not in its roster: the key was replaced, or the admin who "
        "invited it had been revoked; join again from a new folder");
  }
}

std::shared_ptr<const Roster> Membership::roster() const {
  const std::scoped_lock lock(reading_);
  return roster_;
}

Token Membership::invite(Rights rights, const Endpoint& address, Time now, Duration lifetime) {
  const std::scoped_lock lock(changing_);
  roster_->check_may_invite(key_.party());
  Invitations invitations = invitations_;
  std::erase_if(invitations, [&](const auto& entry) { return entry.second.expiry <= now; });
  if (invitations.size() >= kMaxOpenInvitations) {
    throw InputError(fmt::format("{} tokens have yet to expire", kMaxOpenInvitations));
  }
  Token token{fingerprint_of(roster_->grid()), fingerprint_of(key_.public_key()), {}, address};
  fill_unpredictably(token.secret);
  invitations[digest_of(token.secret)] = {rights, now + lifetime};
  commit(*roster_, std::move(invitations), {});
  return token;
}

void Membership::redeem(const TokenSecret& secret, const PublicKey& key, const std::string& name,
                        Time now) {
  const std::scoped_lock lock(changing_);
  const auto entry = invitations_.find(digest_of(secret));
  if (entry == invitations_.end()) {
    throw InputError("the token has expired or is unknown; ask for a new one");
  }
  const Invitation& invitation = entry->second;
  if (invitation.redeemer == party_of(key) && roster_->admits(key)) {
    return;
  }
  if (invitation.redeemer != kNobody) {
    throw InputError("the token has been used already; ask for a new one");
  }
  if (invitation.expiry <= now) {
    throw InputError("the token has expired; ask for a new one");
  }
  Roster roster = *roster_;
  std::vector<Record> news;
  if (!roster.admits(key)) {
    news.push_back(roster.admit(key_, {key, name, invitation.rights}));
  }
  Invitations invitations = invitations_;
  invitations.at(entry->first).redeemer = party_of(key);
  commit(std::move(roster), std::move(invitations), std::move(news));
}

void Membership::void_invitations() {
  const std::scoped_lock lock(changing_);
  commit(*roster_, {}, {});
}

void Membership::revoke(Party member) {
  const std::scoped_lock lock(changing_);
  Roster roster = *roster_;
  const Record revocation = roster.revoke(key_, member);
  commit(std::move(roster), invitations_, {revocation});
}

void Membership::merge(std::span<const Record> records) {
  if (std::ranges::all_of(records, std::bind_front(&Roster::contains, roster()))) {
    return;
  }
  const std::scoped_lock lock(changing_);
  Roster roster = *roster_;
  std::vector<Record> news = roster.merge(records);
  if (!news.empty()) {
    commit(std::move(roster), invitations_, std::move(news));
  }
}

void Membership::watch(Watcher watcher) {
  const std::scoped_lock lock(changing_);
  watcher_ = std::move(watcher);
}

void Membership::commit(Roster roster, Invitations invitations, std::vector<Record> news) {
  store_(encode(State{roster.records(), invitations}));
  invitations_ = std::move(invitations);
  {
    const std::scoped_lock lock(reading_);
    roster_ = std::make_shared<const Roster>(std::move(roster));
  }
  if (watcher_ && !news.empty()) {
    watcher_(std::move(news));
  }
}

}  // namespace gridmarket::nodes
