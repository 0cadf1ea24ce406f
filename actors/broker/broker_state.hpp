// What a broker's bindings work with: its task table, its money, and what it knows of the sellers.
#pragma once

#include "actors/broker/matching.hpp"
#include "actors/broker/task_table.hpp"
#include "market/books/funds_shortage.hpp"
#include "market/sellers/health.hpp"

namespace gridmarket {

/// A task that finds no seller pauses for longer each time, up to this many times `retry`.
inline constexpr int kLongestPauseInRetries = 16;
/// How often a broker checks on what it has out with sellers.
inline constexpr double kLeasesPerCheck = 0.2;

class BrokerState {
 public:
  BrokerState(const RoleConfig& config, Funds means, const Catalogue& catalogue);
  BrokerState(const BrokerState&) = delete;
  BrokerState& operator=(const BrokerState&) = delete;

  /// Up to `count` sellers that could run the job, at random, and as many that have its shared
  /// files; valid until the next draw. Without any, the job has been given up or told why it waits.
  const std::vector<const Listing*>& draw(Job& job, std::size_t count, Context& context);

  /// The seller's listing if a draw for the job could yield it, or else null.
  const Listing* eligible(const Job& job, Party seller, Time now) const;

  /// The sellers that have failed us and must not get the job's next task.
  std::vector<Party> sellers_to_avoid(const Job& job, Time now) const;

  /// The terms for offering one of the job's tasks at a price of `asked`, which may yet rise to
  /// `highest`.
  Terms terms(const Job& job, const Listing& seller, Price asked, Price highest, Time now) const;

  /// Notes that the job found no seller for this cause. Returns false if it has been given up,
  /// because waiting cannot help.
  bool keep_waiting(Job& job, Cause cause, Context& context);

  /// The highest price that it pays, given a bid or 0.
  Price ceiling_for(Price bid) const { return bid > Price{} ? bid : ceiling_; }

  /// A price above which the job's next task could never be offered to this seller.
  Price most_payable(const Job& job, const Listing& seller, Time now) const;

  /// After this, even the fastest resource would be too late.
  Time last_chance(const Job& job) const;
  /// The longest pause between tries. It shrinks as the last chance nears, so that none is missed.
  Duration longest_pause(const Job& job, Time now) const;

  /// Notes that a seller has missed a renewal.
  void miss_renewal(Party seller, Time now);
  /// A seller that was silent has answered, with its work intact.
  void forgive(Party seller) { health_.erase(seller); }
  /// Updates the seller's health, ant trail and response history with how an attempt went.
  void learn(const Dispatch& dispatch, const Execution& execution, Time now);

  const Party party;
  /// The party whose information server it uses.
  const Party informant;
  const std::shared_ptr<const Rules> rules;
  const std::unique_ptr<Selection> selection;
  Matching matching;
  Payables payables;
  TaskTable task_table;
  /// Null until the information server has answered.
  std::shared_ptr<const Directory> directory;

 private:
  void draw_file_holders(const Job& job, std::size_t count, Time now);
  Price ceiling_of(const Job& job) const;
  Reason lack_of_credit(const Job& job, Time now) const;
  Money share_of(const Job& job, Money money) const;

  Price ceiling_;
  std::vector<const Listing*> drawn_;
  /// Has an entry only for the sellers that have ever failed us.
  IdMap<Party, Health> health_;
};

}  // namespace gridmarket
