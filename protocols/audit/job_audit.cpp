#include "protocols/audit/job_audit.hpp"

#include "market/books/funds_shortage.hpp"
#include "protocols/audit/expected_cost.hpp"

namespace gridmarket {
namespace {

bool has_result(const TaskChanged& task) {
  return task.seller != kNobody && task.execution.ending != Ending::kLost;
}

void check_step(Party buyer, const TaskChanged& before, const TaskChanged& after, bool was_spare) {
  const TaskId id = after.attempt.task;
  promise(before.outcome == Outcome::kOpen, buyer, id, "changes after it has ended");
  const std::uint32_t highest = std::max(before.attempt.number, before.last_number);
  const bool is_new = after.attempt.number > highest;
  const bool goes_on = after.attempt == before.attempt && before.state != TaskState::kReady;
  promise(std::max(after.attempt.number, after.last_number) >= highest &&
              (after.seller == kNobody || is_new || goes_on || was_spare),
          buyer, id, "uses an attempt's number again");
  promise(after.cost >= before.cost, buyer, id, "forgets what it has cost");
}

void check_against_seller(Party buyer, const TaskChanged& task, const WorkAudit::Deal& deal,
                          bool cancelled) {
  const TaskId id = task.attempt.task;
  // A user who cancels does not have to store the files of a result that is already there.
  const bool waived = cancelled && task.execution.ending == Ending::kCancelled;
  promise(deal.execution && (waived || deal.execution->ending == task.execution.ending) &&
              deal.execution->period.length() == task.execution.period.length(),
          buyer, id, "ends by a result that is not its attempt's");
  promise(task.price == deal.terms.price, buyer, id, "is not paid at the agreed price");
  const bool unpaid = task.outcome == Outcome::kLate || task.execution.ending == Ending::kReturned;
  const Money bill = expected_cost(deal.terms.price, deal.terms.cores, deal.execution->ran);
  promise(task.cost - task.saved.cost == (unpaid ? Money{} : bill), buyer, id,
          "costs other than its seller's bill");
}

}  // namespace

void JobAudit::note(Party buyer, const Submitted& fact) {
  const JobId id = fact.submission.job;
  promise(jobs_.try_emplace({buyer, id}, History{fact.submission}).second, buyer, TaskId{id},
          "is submitted twice");
}

void JobAudit::note(Party buyer, const JobWaits& fact) {
  open_job(buyer, {fact.job}).cancelled |= fact.reason.cause == Cause::kCancelled;
  if (for_want_of_money(fact.reason.cause) || fact.reason.cause == Cause::kUnpaidBills) {
    short_of_money_.insert(buyer);
  }
}

void JobAudit::note(Party buyer, const TaskChanged& fact) {
  const TaskId id = fact.attempt.task;
  History& job = open_job(buyer, id);
  const auto next = job.items.upper_bound(id.item);
  const std::uint32_t room = next != job.items.end() ? next->first : job.submission.count;
  promise(id.item + fact.count <= room, buyer, id, "ends along with items that are not its own");
  if (next != job.items.begin()) {
    const auto& [item, before] = *std::prev(next);
    if (item + before.count > id.item) {
      check_step(buyer, before, fact, job.spares.contains(fact.attempt));
    }
  }
  promise(fact.state != TaskState::kSubmitted || fact.losses <= job.submission.retries, buyer, id,
          "is tried again with no retry left");
  if (fact.execution.checkpointed && fact.state == TaskState::kReady) {
    job.checkpoints.emplace_back(Attempt{id, fact.saved.checkpoint},
                                 fact.cost - job.items[id.item].cost);
  }
  job.items[id.item] = fact;
  job.ended_items += fact.outcome != Outcome::kOpen ? fact.count : 0;
}

void JobAudit::note(Party buyer, const SpareKept& fact) {
  open_job(buyer, fact.task.attempt.task).spares.insert(fact.task.attempt);
}

void JobAudit::note(Party buyer, const JobEnded& fact) {
  History& job = open_job(buyer, {fact.job});
  promise(job.ended_items == job.submission.count, buyer, TaskId{fact.job},
          "has its job end before its tasks");
  job.ended = true;
}

void JobAudit::note(Party party, const Paid& fact) {
  if (fact.from == party && !fact.unbooked && fact.task.job != JobId{} &&
      jobs_.contains({party, fact.task.job})) {
    std::vector<Paid>& payments = payments_[{party, fact.task}];
    promise(payments.empty() || jobs_.at({party, fact.task.job}).submission.demand.checkpoints,
            party, fact.task, "is paid for twice");
    payments.push_back(fact);
  }
}

void JobAudit::check_standstill(const WorkAudit& work, bool again) const {
  for (const auto& [key, job] : jobs_) {
    const auto [buyer, id] = key;
    const bool deserted = work.suits(&SellerProfile::may_vanish, buyer, job.submission) &&
                          !work.suits(&SellerProfile::permanent, buyer, job.submission);
    const bool blocked = std::ranges::any_of(
        or_blank(job.submission.plan).after,
        [this, party = buyer](JobId parent) { return !jobs_.at({party, parent}).ended; });
    const bool excused = !again && (blocked || deserted || short_of_money_.contains(buyer));
    promise(job.ended || excused, buyer, TaskId{id}, "waits for ever");
    for (const auto& [item, task] : job.items) {
      const bool waits = task.state == TaskState::kReady || task.state == TaskState::kSubmitted ||
                         (!again && task.execution.reason.cause == Cause::kSilent);
      promise(task.outcome != Outcome::kOpen || waits, buyer, task.attempt.task,
              "stays with its seller for ever");
    }
  }
}

void JobAudit::check_end(const WorkAudit& work) const {
  for (const auto& [key, job] : jobs_) {
    const auto [buyer, id] = key;
    promise(job.ended, buyer, TaskId{id}, "never ends");
    for (const auto& [attempt, cost] : job.checkpoints) {
      promise(work.saved_checkpoint({buyer, attempt}, cost), buyer, attempt.task,
              "goes on from a checkpoint that no seller made at that cost");
    }
    Money spent;
    for (const auto& [item, task] : job.items) {
      check_result(buyer, job, task, work);
      spent += task.cost;
    }
    promise(spent <= job.submission.budget, buyer, TaskId{id}, "costs more than its budget");
  }
}

JobAudit::History& JobAudit::open_job(Party buyer, TaskId task) {
  const auto job = jobs_.find({buyer, task.job});
  promise(job != jobs_.end() && !job->second.ended, buyer, task, "changes while it is not open");
  return job->second;
}

void JobAudit::check_result(Party buyer, const History& history, const TaskChanged& task,
                            const WorkAudit& work) const {
  const Submission& job = history.submission;
  const TaskId id = task.attempt.task;
  const Money last_cost = task.cost - task.saved.cost;
  Paid paid{buyer, task.seller};
  if (const auto found = payments_.find({buyer, id}); found != payments_.end()) {
    for (const Paid& payment : found->second) {
      paid.amount += payment.amount;
      paid.to = payment.to;
    }
  }
  promise(paid.amount == task.cost && (last_cost == Money{} || paid.to == task.seller), buyer, id,
          "is paid for other than it cost");
  if (!has_result(task)) {
    promise(last_cost == Money{}, buyer, id, "is paid for with no result");
    const bool goes_anywhere = or_blank(job.spec).reservation == kNoReservation;
    promise(task.execution.reason.cause != Cause::kNoMatch || !goes_anywhere ||
                !work.suits(&SellerProfile::permanent, buyer, job),
            buyer, id, "is given up as unmatched, though a member suits it");
    return;
  }
  promise(last_cost <= expected_cost(task.price, task.cores, task.execution.ran), buyer, id,
          "costs more than its price and time");
  promise(job.demand.bid == Price{} || task.price <= job.demand.bid, buyer, id,
          "is priced above its bid");
  promise(task.outcome != Outcome::kLate || !work.punctual(task.seller), buyer, id,
          "is late under the guarantee");
  if (const WorkAudit::Deal* deal = work.deal(task.seller, {buyer, task.attempt})) {
    check_against_seller(buyer, task, *deal, history.cancelled);
  }
}

}  // namespace gridmarket
