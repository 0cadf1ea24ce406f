// As in Nimrod/G: the resource cannot refuse, and its forecast assumes that the load will last.
#include "market/policies/admission.hpp"

namespace gridmarket {
namespace {

class AlwaysAdmission final : public Admission {
 public:
  Verdict judge(const Entry& task, Schedule& schedule, Time now) override {
    return {schedule.finish_at_present_load(task, now)};
  }
};

}  // namespace

std::unique_ptr<Admission> make_always_admission(const Rules& /*rules*/) {
  return std::make_unique<AlwaysAdmission>();
}

}  // namespace gridmarket
