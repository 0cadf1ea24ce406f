// What the hosts of a buyer and a seller say to each other directly. Any of it may be lost.
#pragma once

#include <array>
#include <variant>

#include "nodes/hosting/premises.hpp"

namespace gridmarket::nodes {

/// Asks the seller, once, for what the job has printed past these offsets, as soon as there is any.
struct Peek {
  Attempt attempt;
  /// By Stream.
  std::array<std::uint64_t, 2> offsets{};

  bool operator==(const Peek&) const = default;
  GRIDMARKET_FIELDS(attempt, offsets)
};

struct StreamPiece {
  /// Past the one that was asked for if the seller no longer has that.
  std::uint64_t offset = 0;
  std::string bytes;
  GRIDMARKET_FIELDS(offset, bytes)
};

struct Printed {
  /// What this answers, since several commands may be looking.
  Peek peek;
  /// By Stream.
  std::array<StreamPiece, 2> pieces;
  bool more = false;
  GRIDMARKET_FIELDS(peek, pieces, more)
};

/// The seller has begun, or has finished, fetching the inputs.
struct Fetching {
  Attempt attempt;
  bool finished = false;
  GRIDMARKET_FIELDS(attempt, finished)
};

using Aside = std::variant<Peek, Printed, Fetching>;

class Asides {
 public:
  using Hearer = std::function<void(Party from, Aside)>;

  Asides(Premises& premises, Hearer hear);

  /// One for this node is heard before this returns, so hold no lock.
  void send(Party to, Aside aside) const;

 private:
  Premises& premises_;
  Hearer hear_;
};

}  // namespace gridmarket::nodes
