// Sends each job to its binding: by its reservation, by its bid, or else as the rules say.
#include "actors/broker/binding.hpp"

namespace gridmarket {
namespace {

template <class... Kinds>
bool is_one_of(const Message& message) {
  return (std::holds_alternative<Kinds>(message) || ...);
}

class Routing final : public Binding {
 public:
  explicit Routing(Desk& desk) : desk_(desk), auctions_(desk.rules->auction != "none") {
    if (desk.rules->binding == "on-arrival") {
      usual_ = make_on_arrival_binding(desk);
    } else if (desk.rules->binding == "late") {
      usual_ = make_late_binding(desk);
    } else if (desk.rules->binding != "batch") {
      throw unknown("binding", desk.rules->binding, {});
    }
  }

  void restore(const Fact& fact) override {
    if (std::holds_alternative<ReservationChanged>(fact) || reserved_) {
      reserved().restore(fact);
    }
  }

  void start(Context& context) override {
    if (reserved_) {
      reserved_->start(context);
    }
  }

  void place(JobId job, Context& context) override { of(job).place(job, context); }
  void accepted(JobId job, Context& context) override { of(job).accepted(job, context); }
  void lost(JobId job, Context& context) override { of(job).lost(job, context); }

  void refused(JobId job, Party seller, Cause cause, Context& context) override {
    of(job).refused(job, seller, cause, context);
  }

  void ended(const Departure& task, Context& context) override {
    for (Binding* binding : {batch_.get(), reserved_.get()}) {
      if (binding != nullptr) {
        binding->ended(task, context);
      }
    }
  }

  void drop(JobId job, Context& context) override {
    for (Binding* binding : {usual_.get(), batch_.get()}) {
      if (binding != nullptr) {
        binding->drop(job, context);
      }
    }
  }

  void receive(const Message& message, Address from, Context& context) override {
    const auto* timer = std::get_if<Timer>(&message);
    const Alarm alarm = timer != nullptr ? timer->alarm : Alarm{};
    if (alarm == Alarm::kTenders || is_one_of<Award, Unallotted>(message)) {
      batch().receive(message, from, context);
    } else if (alarm == Alarm::kReservations || alarm == Alarm::kReserved ||
               is_one_of<Reserve, ChangeReservation, ReleaseReservation, Availability, Booked>(
                   message)) {
      reserved().receive(message, from, context);
    } else if (usual_) {
      usual_->receive(message, from, context);
    }
  }

 private:
  Binding& of(JobId id) {
    const Job* job = desk_.docket.find(id);
    if (job != nullptr && job->brief().reservation != kNoReservation) {
      return reserved();
    }
    const bool bids = job != nullptr && auctions_ && job->demand().bid > Price{};
    return bids || !usual_ ? batch() : *usual_;
  }

  // Most brokers never need these two, so they are made on first use.
  Binding& batch() { return *(batch_ ? batch_ : batch_ = make_batch_binding(desk_)); }
  Binding& reserved() {
    return *(reserved_ ? reserved_ : reserved_ = make_reserved_binding(desk_));
  }

  Desk& desk_;
  bool auctions_;
  std::unique_ptr<Binding> usual_;
  std::unique_ptr<Binding> batch_;
  std::unique_ptr<Binding> reserved_;
};

}  // namespace

std::unique_ptr<Binding> make_binding(Desk& desk) {
  return std::make_unique<Routing>(desk);
}

}  // namespace gridmarket
