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

/// How far the seller's host is with work that could not run at once. It is repeated.
struct Headway {
  enum class Phase : std::uint8_t { kFetching, kQueued, kRunning };

  Attempt attempt;
  Phase phase = Phase::kFetching;
  GRIDMARKET_FIELDS(attempt, phase)
};

using Aside = std::variant<Peek, Printed, Headway>;

class Asides {
 public:
  using Hearer = std::function<void(Party from, Aside)>;

  Asides(Premises& premises, Hearer hear);

  /// One for this node is heard before this returns, so hold no lock that its hearer takes.
  void send(Party to, Aside aside) const;

 private:
  Premises& premises_;
  Hearer hear_;
};

}  // namespace gridmarket::nodes
