// What outlives a simulated party's crash: the facts that a node's journal would restart it from.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "actors/role.hpp"

namespace gridmarket::sims {

class KeptFacts {
 public:
  void keep(const Fact& fact);
  /// In a node's order: job by job, then kind by kind.
  void restore(Role& role) const;

 private:
  struct Filing;

  struct OpenJob {
    Submitted submitted;
    std::optional<JobWaits> waits;
    std::map<std::uint32_t, TaskChanged> items;
  };
  /// A fact's kind, and the contract, number and name that it is about.
  using Subject = std::tuple<std::size_t, ContractId, std::uint64_t, std::string>;

  std::map<JobId, OpenJob> jobs_;
  std::map<Subject, Fact> standing_;
};

}  // namespace gridmarket::sims
