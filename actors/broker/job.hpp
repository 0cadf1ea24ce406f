// A job at its broker: which of its tasks still wait, and what they may spend.
#pragma once

#include <optional>
#include <vector>

#include "actors/broker/unsent_items.hpp"
#include "market/sellers/listing.hpp"
#include "protocols/fact.hpp"

namespace gridmarket {

/// What a task carries from one attempt to the next.
struct TaskHistory {
  /// The attempt with the highest number. Before the first, that is 0.
  Attempt last;
  /// The attempts that were accepted and not handed back unstarted.
  std::uint32_t attempts = 0;
  /// The retries that it has used.
  std::uint32_t losses = 0;
  SavedWork saved;
  /// Its user has cancelled it alone.
  bool cancelled = false;

  /// Of the task while it waits.
  TaskChanged to_fact() const;
  static TaskHistory from_fact(const TaskChanged& fact);
};

/// An array's tasks are alike, so those that have never left are just a range.
class Job {
 public:
  explicit Job(const Submission& submission)  // NOLINT(modernize-pass-by-value): never a temporary
      : submission_(submission),
        bid_limit_(submission_.demand.bid),
        open_(submission_.count),
        unsent_(submission_.count) {}

  const Submission& submission() const { return submission_; }
  JobId id() const { return submission_.job; }
  /// A broker places its jobs in rising order of this.
  using Rank = std::pair<std::int64_t, JobId>;
  Rank rank() const { return {-static_cast<std::int64_t>(submission_.priority), id()}; }
  const Demand& demand() const { return submission_.demand; }
  const TaskSpec& spec() const { return or_blank(submission_.spec); }

  const JobPlan& plan() const { return or_blank(submission_.plan); }

  /// The bid that its user gave. The one in its demand may be lower for now.
  Price bid_limit() const { return bid_limit_; }
  void set_bid(Price bid) { submission_.demand.bid = std::clamp(bid, Price{1}, bid_limit_); }

  Demand demand_on(const Listing& seller) const {
    return seller.tailor(demand(), submission_.spec.get());
  }
  /// The specification that goes out with one task.
  std::shared_ptr<const TaskSpec> spec_of(const TaskHistory& task) const;
  bool cancelled() const { return waits.cause == Cause::kCancelled; }

  bool blocked() const { return blocks(waits.cause); }
  /// So many of its tasks have failed that no more may start.
  bool halted() const { return plan().max_failures != 0 && failures_ >= plan().max_failures; }
  /// The open tasks that no seller has.
  std::uint32_t unplaced() const {
    return unsent_.count() + static_cast<std::uint32_t>(returned_.size());
  }
  /// How many of those may be placed now.
  std::uint32_t waiting() const { return submission_.plan ? allowed_by_plan() : unplaced(); }
  std::uint32_t dispatched() const { return open_ - unplaced(); }
  bool over() const { return open_ == 0; }

  /// The most attempts that any waiting task has lost.
  std::uint32_t most_losses() const;

  /// Takes the next waiting task.
  TaskHistory take();
  /// Takes that task, if it has been out and now waits again.
  std::optional<TaskHistory> take_returned(TaskId task);
  bool has_returned() const { return !returned_.empty(); }
  /// Takes the lowest run of tasks that have never left, as one fact.
  TaskChanged take_unsent();
  /// Takes the tasks that a fact speaks of, and returns false unless they had never left.
  bool take(const TaskChanged& task);
  void put_back(const TaskHistory& task) { returned_.push_back(task); }
  /// Counts tasks that were taken as ended.
  void close(const TaskChanged& tasks);
  /// See JobEnded::failure.
  const Reason& failure() const { return failure_; }
  void spend(Money amount) { spent_ += amount; }

  /// The part of the budget that is not spent, and the part of that which is not set aside for open
  /// attempts.
  Money unspent() const { return less(spent_); }
  Money available() const { return less(spent_ + earmarked_); }
  void earmark(Money change) { earmarked_ += change; }

  /// Why its tasks wait, as last recorded. kCancelled is final.
  Reason waits;
  /// The sellers that could not execute the job's program, or broke the rules. They get its tasks
  /// only if no other can.
  std::vector<Party> unfit;

 private:
  std::uint32_t allowed_by_plan() const;
  Money less(Money amount) const {
    const Money budget = submission_.budget;
    return budget == Money::unlimited() ? budget : budget - amount;
  }

  Submission submission_;
  Price bid_limit_;
  std::uint32_t open_;
  std::uint32_t failures_ = 0;
  Reason failure_;
  UnsentItems unsent_;
  std::vector<TaskHistory> returned_;
  Money spent_;
  Money earmarked_;
};

}  // namespace gridmarket
