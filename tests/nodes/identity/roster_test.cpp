#include "nodes/identity/roster.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "market/input_error.hpp"

namespace gridmarket::nodes {
namespace {

/// Ada founds the grid, and makes Bob an admin.
struct TwoAdmins {
  TwoAdmins() { roster.admit(ada, {bob.public_key(), "bob", {.admin = true}}); }

  Key ada = Key::generate();
  Key bob = Key::generate();
  Key cy = Key::generate();
  Key dee = Key::generate();
  Roster roster = Roster::found(ada, "ada");
};

}  // namespace

TEST_CASE_FIXTURE(TwoAdmins, "an ordinary member can neither invite nor revoke") {
  roster.admit(bob, {cy.public_key(), "cy"});
  CHECK_THROWS_AS(roster.admit(cy, {dee.public_key(), "dee"}), InputError);
  CHECK_THROWS_AS(roster.revoke(cy, bob.party()), InputError);
  const std::array unasked{sign_record(cy, roster.grid(), Admission{dee.public_key(), "dee"}),
                           sign_record(cy, roster.grid(), Revocation{bob.party()})};
  CHECK(roster.merge(unasked).empty());
  CHECK(roster.admin_count() == 2);
}

TEST_CASE_FIXTURE(TwoAdmins, "an altered record, or one for another grid, does not count") {
  Record altered = sign_record(bob, roster.grid(), Admission{cy.public_key(), "cy"});
  std::get<Admission>(altered.statement).rights.admin = true;
  CHECK(roster.merge(std::array{altered}).empty());
  const Record foreign = sign_record(bob, bob.public_key(), Admission{cy.public_key(), "cy"});
  CHECK(roster.merge(std::array{foreign}).empty());
  CHECK_THROWS_AS(Roster{std::array{foreign}}, InputError);
}

TEST_CASE_FIXTURE(TwoAdmins, "a revoked admin's earlier invitees stay, and its later acts fall") {
  roster.admit(bob, {cy.public_key(), "cy"});
  Roster unaware = roster;
  roster.revoke(ada, bob.party());
  unaware.admit(bob, {dee.public_key(), "dee"});
  unaware.revoke(bob, cy.party());

  CHECK(roster.merge(unaware.records()).empty());
  unaware.merge(roster.records());
  for (const Roster& view : {roster, unaware, Roster(unaware.records())}) {
    CHECK(view.admits(cy.public_key()));
    CHECK_FALSE(view.admits(bob.party()));
    CHECK_FALSE(view.admits(dee.party()));
    CHECK(view.summary() == roster.summary());
  }
}

TEST_CASE_FIXTURE(TwoAdmins, "a revoked founder cannot strike back or return") {
  Roster founders = roster;
  roster.revoke(bob, ada.party());
  CHECK(roster.merge(std::array{founders.revoke(ada, bob.party())}).empty());
  CHECK_THROWS_AS(roster.admit(bob, {ada.public_key(), "ada2"}), InputError);
  CHECK_THROWS_AS(roster.revoke(bob, bob.party()), InputError);
  CHECK(Roster(roster.records()).admits(bob.party()));
  CHECK(roster.admin_count() == 1);
}

TEST_CASE_FIXTURE(TwoAdmins, "no member can take another's name or ID") {
  roster.admit(bob, {cy.public_key(), "ada"});
  CHECK(roster.named("ada").party == ada.party());
  CHECK(roster.find(cy.party())->name == "ada~" + to_string(cy.party()));
  CHECK(roster.named(to_string(bob.party())).name == "bob");
  for (const std::string& name : {to_string(bob.party()), std::string("a~b"), std::string("a\n"),
                                  std::string(), std::string(kMaxNameLength + 1, 'x')}) {
    CHECK_THROWS_AS(roster.admit(bob, {dee.public_key(), name}), InputError);
  }
}

TEST_CASE_FIXTURE(TwoAdmins, "one owner is shared along own invitations only") {
  roster.admit(bob, {cy.public_key(), "cy", {.admin = true, .own = true}});
  roster.admit(cy, {dee.public_key(), "dee", {.own = true}});
  CHECK(roster.same_owner(bob.party(), dee.party()));
  CHECK_FALSE(roster.same_owner(ada.party(), bob.party()));
  CHECK(Roster(roster.chain_to(dee.party())).admits(dee.party()));
}

TEST_CASE("rosters that gossip come to agree, whatever a revoked admin signs meanwhile") {
  const TwoAdmins start;
  CHECK(rc::check([&] {
    // Ada's and Bob's own views. Ada revokes Bob at some point, and Bob may not hear of it.
    std::array views{start.roster, start.roster};
    const std::array admins{start.ada, start.bob};
    for (const int step : *rc::gen::container<std::vector<int>>(6, rc::gen::inRange(0, 5))) {
      const int side = step % 2;
      if (step < 2 && views[side].admits(admins[side].party())) {
        views[side].admit(admins[side], {Key::generate().public_key(), "node"});
      } else if (step < 4) {
        views[side].merge(views[1 - side].records());
      } else if (views[0].admits(start.bob.party())) {
        views[0].revoke(start.ada, start.bob.party());
      }
    }
    views[1].merge(views[0].records());
    views[0].merge(views[1].records());
    RC_ASSERT(views[0].summary() == views[1].summary());
    RC_ASSERT(views[0].members().size() == views[1].members().size());
  }));
}

TEST_CASE("a chain of invitations ends at 64 members") {
  Key last = Key::generate();
  Roster roster = Roster::found(last, "member");
  for (int members = 1; members < 64; ++members) {
    const Key next = Key::generate();
    roster.admit(std::exchange(last, next), {next.public_key(), "member", {.admin = true}});
  }
  CHECK_THROWS_WITH(roster.check_may_invite(last.party()), doctest::Contains("at most 64"));
}

}  // namespace gridmarket::nodes
