// The user: hands each job to its broker when it is due, and quits when all have ended.
#include "actors/roles.hpp"

namespace gridmarket {
namespace {

class User final : public Role {
 public:
  User(const Charter& charter, Agenda agenda)
      : party_(charter.party),
        informant_(charter.informant),
        agenda_(std::move(agenda)),
        next_(agenda_()) {}

  void start(Context& context) override { submit_due(context); }
  void receive(const Message& message, Address from, Context& context) override {
    deliver(*this, message, from, context);
  }

  void on(const Timer& /*timer*/, Address /*host*/, Context& context) { submit_due(context); }

  void on(const Finished& /*finished*/, Address /*broker*/, Context& context) {
    --open_jobs_;
    quit_if_done(context);
  }

 private:
  void submit_due(Context& context) {
    while (next_ && next_->time <= context.now()) {
      context.send(broker_of(party_), Submit{std::move(*next_)});
      ++open_jobs_;
      next_ = agenda_();
    }
    if (next_) {
      context.wake(next_->time, {Alarm::kArrival});
    }
    quit_if_done(context);
  }

  void quit_if_done(Context& context) const {
    if (!next_ && open_jobs_ == 0) {
      context.send(information_server_of(informant_), Quit{});
      context.record(Left{});
    }
  }

  Party party_;
  Party informant_;
  Agenda agenda_;
  std::optional<Submission> next_;
  std::size_t open_jobs_ = 0;
};

}  // namespace

std::unique_ptr<Role> make_user(const Charter& charter, Agenda agenda) {
  return std::make_unique<User>(charter, std::move(agenda));
}

}  // namespace gridmarket
