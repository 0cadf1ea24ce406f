// As in DIRSS-G: a task gets in only if it, and every task already in, will meet its deadline.
#include "market/policies/admission.hpp"

namespace gridmarket {
namespace {

class GuaranteeAdmission final : public Admission {
 public:
  Verdict judge(const Entry& task, Schedule& schedule, Time now) override {
    if (now + task.span > task.due && task.due != kNever) {
      return {now + task.span, Cause::kDeadline};
    }
    const std::optional<Period> run = schedule.forecast(task, now);
    if (!run) {
      return {kNever, Cause::kBusy};
    }
    return {run->end, std::min(run->end, kNever) <= task.due ? Cause::kNone : Cause::kBusy};
  }

  bool promises() const override { return true; }
};

}  // namespace

std::unique_ptr<Admission> make_guarantee_admission(const Rules& /*rules*/) {
  return std::make_unique<GuaranteeAdmission>();
}

}  // namespace gridmarket
