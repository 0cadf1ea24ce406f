// Ideal time sharing: every task advances at min(1, 1 ÷ load) of full speed.
#include <map>

#include "market/scheduling/fluid.hpp"
#include "market/scheduling/sharing.hpp"

namespace gridmarket {
namespace {

class TimeShared final : public SharingSchedule {
 public:
  using SharingSchedule::SharingSchedule;

  void add(const Entry& task, Time now) override {
    advance(now);
    const double end = progress_ + static_cast<double>(task.span.count());
    places_[task.contract] = tasks_.emplace(end, task);
    fresh_.push_back(task.contract);
    count(task, +1);
  }

  void remove(const ContractId& contract, Time now) override {
    advance(now);
    const auto place = places_.at(contract);
    count(place->second, -1);
    tasks_.erase(place);
    places_.erase(contract);
    std::erase(fresh_, contract);
  }

  void dispatch(Time now, Orders& orders) override {
    advance(now);
    pace_ = shared_pace(demand_, pool_at(now));
    orders.start.swap(fresh_);
    orders.pace = pace_;
    orders.wake = tasks_.empty() ? kNever : calendar_.next_change(now);
  }

 private:
  using Tasks = std::multimap<double, Entry>;

  void advance(Time now) {
    progress_ = tasks_.empty() ? 0 : progress_at(now);
    updated_ = now;
  }

  double progress_at(Time now) const {
    return progress_ + pace_ * static_cast<double>((now - updated_).count());
  }

  void play(const Entry* newcomer, Time now, const Visitor& visit) override {
    const double progress = progress_at(now);
    Fluid fluid(calendar_, now, demand_ + (newcomer != nullptr ? newcomer->cores : 0));
    const auto visit_newcomer = [&] {
      const Entry& task = *std::exchange(newcomer, nullptr);
      return visit(task, fluid.finish(static_cast<double>(task.span.count()), task.cores));
    };
    for (const auto& [end, task] : tasks_) {
      const double left = end - progress;
      if (newcomer != nullptr && static_cast<double>(newcomer->span.count()) < left &&
          !visit_newcomer()) {
        return;
      }
      if (!visit(task, fluid.finish(left, task.cores))) {
        return;
      }
    }
    if (newcomer != nullptr) {
      visit_newcomer();
    }
  }

  /// All tasks advance alike, so one figure, the microseconds of work that each has been given,
  /// tracks them all. They are kept by the progress at which they end.
  Tasks tasks_;
  IdMap<ContractId, Tasks::iterator> places_;
  std::vector<ContractId> fresh_;
  double progress_ = 0;
  double pace_ = 1;
  Time updated_;
};

}  // namespace

std::unique_ptr<Schedule> make_time_shared_schedule(const Rules& /*rules*/, int cores) {
  return std::make_unique<TimeShared>(cores);
}

}  // namespace gridmarket
