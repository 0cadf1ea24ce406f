#include "sims/faults/own_clock.hpp"

#include <doctest/doctest.h>

namespace gridmarket::sims {

TEST_CASE("a message's times move onto the clock of whoever gets it") {
  Message offer = Offer{.demand = {.estimate = 9s, .deadline = Time{100s}}};
  Message hold = Hold{{.start = Time{30s}}};
  Message advert = Advert{};
  for (Message* message : {&offer, &hold, &advert}) {
    shift_times(*message, 5s);
  }
  CHECK(std::get<Offer>(offer).demand.deadline == Time{105s});
  CHECK(std::get<Offer>(offer).demand.estimate == 9s);
  CHECK(std::get<Hold>(hold).wanted.start == Time{35s});
  CHECK(std::get<Advert>(advert).demand.deadline == kNever);
}

}  // namespace gridmarket::sims
