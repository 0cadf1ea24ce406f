#include "actors/broker/binding/bidder.hpp"

namespace gridmarket {
namespace {

/// A bid stands for `retry`, or for this share of its job's age if that is longer. So a long
/// backlog does not flood its sellers.
constexpr int kRebidsPerAge = 16;

}  // namespace

void Bidder::bid(JobId id, Context& context) {
  Job* job = broker_.task_table.find_waiting(id);
  if (job == nullptr || job->bid_limit() == Price{} || job->spec().reservation != kNoReservation ||
      !standing_.insert(id).second) {
    return;
  }
  job->set_bid(policy_->bid(job->bid_limit(), context.random()));
  context.record(BidChanged{id, job->demand().bid});
  const Duration age = context.now() - job->submission().time;
  context.wake(context.now() + std::max(broker_.rules->retry, age / kRebidsPerAge),
               {Alarm::kRebid, id});
}

bool Bidder::expire(JobId id, Context& context) {
  standing_.erase(id);
  const Job* job = broker_.task_table.find_waiting(id);
  if (job != nullptr) {
    policy_->note_failure(job->bid_limit(), context.random());
  }
  return job != nullptr;
}

void Bidder::note_purchase(const Dispatch& dispatch, Context& context) {
  if (dispatch.job.bid_limit() > Price{}) {
    policy_->note_purchase(dispatch.price, context.random());
  }
}

}  // namespace gridmarket
