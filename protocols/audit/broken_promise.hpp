// What an audit throws.
#pragma once

#include <stdexcept>
#include <string>

#include "market/values/ids.hpp"

namespace gridmarket {

class BrokenPromise : public std::runtime_error {
 public:
  /// Such as "party 3, job 7, item 0: ends twice".
  BrokenPromise(Party party, const std::string& breach)
      : std::runtime_error("a promise is broken: party " + number(party) + breach) {}
  BrokenPromise(Party buyer, TaskId task, const std::string& breach)
      : BrokenPromise(
            buyer, ", job " + number(task.job) + ", item " + number(task.item) + ": " + breach) {}
  BrokenPromise(Party payer, Party payee, const std::string& breach)
      : BrokenPromise(payer, " paying party " + number(payee) + ": " + breach) {}

 private:
  static std::string number(auto id) { return std::to_string(static_cast<std::uint64_t>(id)); }
};

/// `about` is a buyer and its task, or a payer and its payee.
void promise(bool kept, Party party, auto about, const char* breach) {
  if (!kept) {
    throw BrokenPromise(party, about, breach);
  }
}

}  // namespace gridmarket
