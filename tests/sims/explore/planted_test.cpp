// Shows that the explorer can fail: each test wraps the real roles in one bug, and sees it caught.
#include <doctest/doctest.h>

#include <map>
#include <set>

#include "actors/role.hpp"
#include "sims/explore/explore.hpp"
#include "sims/scenario/load.hpp"

namespace gridmarket::testing {
namespace {

/// Passes everything through, until a bug overrides a part.
class Wrapped : public Role, public ForwardingContext {
 public:
  void restore(const Fact& fact) override { role->restore(fact); }
  void start(Context& context) override {
    host_ = &context;
    now_ = context.now();
    role->start(*this);
  }
  void receive(const Message& message, Address from, Context& context) override {
    now_ = context.now();
    role->receive(message, from, *this);
  }

  Random& random() override { return host_->random(); }
  std::uint64_t secret() override { return host_->secret(); }
  void forward(Address to, Message&& message) override { host_->send(to, std::move(message)); }
  void wake(Time at, Timer timer) override { host_->wake(at, timer); }
  void record(Fact&& fact) override { host_->record(std::move(fact)); }
  TaskState start_work(const Work& work) override { return host_->start_work(work); }
  bool fetch_result(const TaskChanged& result) override { return host_->fetch_result(result); }
  void stop_work(const ContractId& contract) override { host_->stop_work(contract); }
  void pause_work(const ContractId& contract) override { host_->pause_work(contract); }
  void set_pace(double pace) override { host_->set_pace(pace); }

  std::unique_ptr<Role> role;

 private:
  Context* host_ = nullptr;
};

/// Pays again for a result that comes again.
class PaysTwice : public Wrapped {
  void record(Fact&& fact) override {
    if (const auto* paid = std::get_if<Paid>(&fact)) {
      paid_[paid->task] = *paid;
    }
    Wrapped::record(std::move(fact));
  }
  void receive(const Message& message, Address from, Context& context) override {
    if (const auto* result = std::get_if<Result>(&message);
        result != nullptr && paid_.contains(result->attempt.task)) {
      Wrapped::record(paid_.at(result->attempt.task));
    }
    Wrapped::receive(message, from, context);
  }

  std::map<TaskId, Paid> paid_;
};

/// Takes a result or a renewal of any attempt for that of the current one.
class IgnoresAttemptNumber : public Wrapped {
  void record(Fact&& fact) override {
    if (const auto* task = std::get_if<TaskChanged>(&fact)) {
      current_[task->attempt.task] = task->attempt;
    }
    Wrapped::record(std::move(fact));
  }
  void receive(const Message& message, Address from, Context& context) override {
    Message renumbered = message;
    if (auto* result = std::get_if<Result>(&renumbered)) {
      renumber(result->attempt);
    } else if (auto* renew = std::get_if<Renew>(&renumbered)) {
      for (Lease& lease : renew->leases) {
        renumber(lease.attempt);
      }
    }
    Wrapped::receive(renumbered, from, context);
  }
  void renumber(Attempt& attempt) const {
    if (const auto current = current_.find(attempt.task); current != current_.end()) {
      attempt = current->second;
    }
  }

  std::map<TaskId, Attempt> current_;
};

/// Stores a step's facts 10 ms after its messages have left.
class SendsBeforeRecording : public Wrapped {
  void record(Fact&& fact) override {
    if (unstored_.empty()) {
      wake(now() + 10ms, {Alarm::kSpread});
    }
    unstored_.push_back(std::move(fact));
  }
  void receive(const Message& message, Address from, Context& context) override {
    const auto* timer = std::get_if<Timer>(&message);
    if (timer == nullptr || timer->alarm != Alarm::kSpread) {
      Wrapped::receive(message, from, context);
      return;
    }
    for (Fact& fact : std::exchange(unstored_, {})) {
      Wrapped::record(std::move(fact));
    }
  }

  std::vector<Fact> unstored_;
};

template <class Kind>
class ForgetsAtRestart : public Wrapped {
  void restore(const Fact& fact) override {
    if (!std::holds_alternative<Kind>(fact)) {
      Wrapped::restore(fact);
    }
  }
};

template <class Kind>
class NeverSends : public Wrapped {
  void forward(Address to, Message&& message) override {
    if (!std::holds_alternative<Kind>(message)) {
      Wrapped::forward(to, std::move(message));
    }
  }
};

class NeverShares : public Wrapped {
  void set_pace(double /*pace*/) override {}
};

/// Records each seller's credit limit, and trades as if there were none.
class IgnoresCreditLimit : public Wrapped {
  void start(Context& context) override {
    for (std::uint64_t peer = 1; peer <= 4; ++peer) {
      role->restore(Payable{Party{peer}, {}, {}, Money::unlimited(), Money::unlimited()});
    }
    Wrapped::start(context);
  }
  void receive(const Message& message, Address from, Context& context) override {
    Message altered = message;
    if (auto* receipt = std::get_if<Receipt>(&altered)) {
      limits_[from.party] = std::exchange(receipt->limit, Money::unlimited());
    }
    Wrapped::receive(altered, from, context);
  }
  void record(Fact&& fact) override {
    if (auto* account = std::get_if<Payable>(&fact);
        account != nullptr && limits_.contains(account->peer)) {
      account->peer_limit = limits_.at(account->peer);
    }
    Wrapped::record(std::move(fact));
  }

  std::map<Party, Money> limits_;
};

/// Takes a transfer that its own disk has spoilt for a complete one.
class IgnoresDiskErrors : public Wrapped {
  void receive(const Message& message, Address from, Context& context) override {
    const auto* report = std::get_if<TransferReport>(&message);
    const bool spoilt = report != nullptr && report->status.state == TransferState::kDiskError;
    Wrapped::receive(spoilt ? TransferReport{report->contract} : message, from, context);
  }
};

class IgnoresFailedTransfers : public Wrapped {
  void receive(const Message& message, Address from, Context& context) override {
    const auto* report = std::get_if<TransferReport>(&message);
    if (report == nullptr || !report->status.has_failed()) {
      Wrapped::receive(message, from, context);
    }
  }
};

/// Takes a seller's silence as final, and ignores the result of an attempt that it has replaced.
class DiscardsSpareResults : public Wrapped {
  void record(Fact&& fact) override {
    if (const auto* spare = std::get_if<SpareKept>(&fact)) {
      replaced_.insert(spare->task.attempt);
    }
    Wrapped::record(std::move(fact));
  }
  void receive(const Message& message, Address from, Context& context) override {
    const auto* result = std::get_if<Result>(&message);
    const bool discards = result != nullptr && replaced_.contains(result->attempt);
    Wrapped::receive(discards ? Result{result->attempt} : message, from, context);
  }

  std::set<Attempt> replaced_;
};

/// Explores with the bug in every role of one kind, and replays the first failure.
template <class Bug>
void check_caught(RoleKind kind, const std::string& breach) {
  const auto wrap_role = [kind](Address address,
                                std::unique_ptr<Role> role) -> std::unique_ptr<Role> {
    if (address.role != kind) {
      return role;
    }
    auto bug = std::make_unique<Bug>();
    bug->role = std::move(role);
    return bug;
  };
  const sims::Explored explored =
      sims::explore({.seeds = 50'000, .options = {.wrap_role = wrap_role}});
  REQUIRE(!explored.failures.empty());
  const sims::Counterexample& first = explored.failures.front();
  INFO("seed ", first.seed);
  CHECK_MESSAGE(first.breach.find(breach) != std::string::npos, first.breach);

  const sims::Scenario replay = sims::ScenarioSource::of_text("replay", first.scenario).build();
  CHECK_THROWS_WITH(sims::simulate(replay, {.wrap_role = wrap_role}), first.breach.c_str());
  CHECK_NOTHROW(sims::simulate(replay));
}

}  // namespace

TEST_CASE("planted: paying twice") {
  check_caught<PaysTwice>(RoleKind::kBroker, "is paid for ");
}

TEST_CASE("planted: ignoring the attempt number") {
  check_caught<IgnoresAttemptNumber>(RoleKind::kBroker, "a promise is broken");
}

TEST_CASE("planted: sending before recording") {
  check_caught<SendsBeforeRecording>(RoleKind::kBroker, "a promise is broken");
}

TEST_CASE("planted: forgetting the books at a restart") {
  check_caught<ForgetsAtRestart<Payable>>(RoleKind::kBroker, "a promise is broken");
}

TEST_CASE("planted: forgetting the members at a restart") {
  check_caught<ForgetsAtRestart<PeerChanged>>(RoleKind::kInformationServer, "as unmatched");
}

TEST_CASE("planted: forgetting a reservation at a restart") {
  check_caught<ForgetsAtRestart<BookingChanged>>(RoleKind::kResource, "a promise is broken");
}

TEST_CASE("planted: forgetting a promised change at a restart") {
  check_caught<ForgetsAtRestart<ChangeHeld>>(RoleKind::kResource, "its seller dropped");
}

TEST_CASE("planted: never renewing a lease") {
  check_caught<NeverSends<Renew>>(RoleKind::kResource, "a promise is broken");
}

TEST_CASE("planted: giving out a core twice") {
  check_caught<NeverShares>(RoleKind::kResource, "more cores than it has");
}

TEST_CASE("planted: counting a result whose files were not saved") {
  check_caught<IgnoresDiskErrors>(RoleKind::kBroker, "before the files of its result are safe");
}

TEST_CASE("planted: waiting for inputs that cannot come") {
  check_caught<IgnoresFailedTransfers>(RoleKind::kResource, "a promise is broken");
}

TEST_CASE("planted: discarding the result of a seller that was silent") {
  check_caught<DiscardsSpareResults>(RoleKind::kBroker, "has its first result discarded");
}

TEST_CASE("planted: never saying that cores are idle") {
  check_caught<NeverSends<Idle>>(RoleKind::kResource, "a core that could run it is idle");
}

TEST_CASE("planted: ignoring the credit limit") {
  check_caught<IgnoresCreditLimit>(RoleKind::kBroker, "past the credit limit");
}

}  // namespace gridmarket::testing
