// Repairs what the news missed: two servers whose digests differ exchange the parts that do.
#pragma once

#include <set>

#include "actors/information/gossip/allowance.hpp"
#include "actors/information/gossip/price_board.hpp"
#include "actors/role.hpp"

namespace gridmarket {

class Mender {
 public:
  Mender(const Roll& roll, const PriceBoard& prices, Allowance& allowance)
      : roll_(roll), prices_(prices), allowance_(allowance) {}

  void begin_round(bool stranded);
  /// Surveys the peer if its roll differs from ours, but only one peer in a round.
  void compare(const Gossip& gossip, Party peer, Context& context);
  void answer(const Survey& survey, Party peer, Context& context);

 private:
  void send(Survey survey, Party peer, Context& context);
  /// Sends a finer survey instead, if the part that `member` is in has too many members to send.
  bool narrows(Survey survey, const std::vector<Rumour>& rumours, Party member, Party peer,
               Context& context);
  void keep_affordable(std::vector<Rumour>& rumours);

  const Roll& roll_;
  const PriceBoard& prices_;
  Allowance& allowance_;
  bool joining_ = true;
  bool stranded_ = false;
  bool surveyed_ = false;
  /// Who has had an answer outside the allowance, on its own word, in this round.
  std::set<Party> favoured_;
};

}  // namespace gridmarket
