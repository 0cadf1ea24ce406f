// The user: hands each job to its broker when it is due, and quits when all have ended.
#include "actors/roles.hpp"

namespace gridmarket {
namespace {

class User final : public Role {
 public:
  User(const Charter& charter, std::shared_ptr<const Agenda> agenda, Appointment first)
      : party_(charter.party),
        informant_(charter.informant),
        agenda_(std::move(agenda)),
        next_(first) {}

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
    for (; next_.time <= context.now(); next_ = agenda_->after(next_.job)) {
      context.send(broker_of(party_), Submit{agenda_->submission(next_.job)});
      ++open_jobs_;
    }
    if (next_.time != kNever) {
      context.wake(next_.time, {Alarm::kArrival});
    }
    quit_if_done(context);
  }

  void quit_if_done(Context& context) const {
    if (next_.time == kNever && open_jobs_ == 0) {
      context.send(information_server_of(informant_), Quit{});
      context.record(Left{});
    }
  }

  Party party_;
  Party informant_;
  std::shared_ptr<const Agenda> agenda_;
  Appointment next_;
  std::size_t open_jobs_ = 0;
};

}  // namespace

std::unique_ptr<Role> make_user(const Charter& charter, std::shared_ptr<const Agenda> agenda,
                                Appointment first) {
  return std::make_unique<User>(charter, std::move(agenda), first);
}

}  // namespace gridmarket
