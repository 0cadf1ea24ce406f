#include "nodes/buying/job_notifier.hpp"

namespace gridmarket::nodes {

JobNotifier::Subscription::Subscription(JobNotifier& notifier, JobId job,
                                        std::optional<std::uint32_t> item)
    : notifier_(notifier), item_(item) {
  const std::scoped_lock lock(notifier_.mutex_);
  place_ = notifier_.subscriptions_.emplace(job, this);
}

JobNotifier::Subscription::~Subscription() {
  const std::scoped_lock lock(notifier_.mutex_);
  notifier_.subscriptions_.erase(place_);
}

void JobNotifier::Subscription::await(Duration longest) {
  std::unique_lock lock(notifier_.mutex_);
  woken_.wait_for(lock, longest, [this] { return has_news_; });
  has_news_ = false;
}

std::optional<OutputReply> JobNotifier::Subscription::take_printed(Party seller) {
  const std::scoped_lock lock(notifier_.mutex_);
  seller_ = seller;
  return std::exchange(printed_, std::nullopt);
}

void JobNotifier::Subscription::wake() {
  has_news_ = true;
  woken_.notify_one();
}

template <class Visit>
void JobNotifier::each_subscriber(JobId job, Visit visit) {
  const std::scoped_lock lock(mutex_);
  for (auto [next, end] = subscriptions_.equal_range(job); next != end; ++next) {
    visit(*next->second);
  }
}

void JobNotifier::observe(const Fact& fact) {
  if (const auto* task = std::get_if<TaskChanged>(&fact)) {
    const TaskId first = task->attempt.task;
    each_subscriber(first.job, [&](Subscription& subscription) {
      if (subscription.item_ >= first.item && subscription.item_ < first.item + task->count) {
        subscription.wake();
      }
    });
  } else if (const auto* submitted = std::get_if<Submitted>(&fact)) {
    announce(submitted->submission.job);
  } else if (const auto* reopened = std::get_if<JobReopened>(&fact)) {
    announce(reopened->submission.job);
  } else if (const auto* waits = std::get_if<JobWaits>(&fact)) {
    announce(waits->job);
  } else if (const auto* ended = std::get_if<JobEnded>(&fact)) {
    announce(ended->job);
  } else {
    announce(kNoJob);
  }
}

void JobNotifier::announce(JobId job) {
  each_subscriber(job, std::mem_fn(&Subscription::wake));
}

void JobNotifier::pass_on(Party seller, const OutputReply& printed) {
  each_subscriber(printed.request.attempt.task.job, [&](Subscription& subscription) {
    if (subscription.item_ == printed.request.attempt.task.item && subscription.seller_ == seller) {
      subscription.printed_ = printed;
      subscription.wake();
    }
  });
}

}  // namespace gridmarket::nodes
