#include "nodes/buying/arrivals.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "nodes/staging/files.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::string_view kStreamsPart = "streams";
constexpr std::string_view kFilesPart = "files";

}  // namespace

std::filesystem::path outputs_folder(const std::filesystem::path& origin, JobId job) {
  return origin / fmt::format("gridmarket-{}", fmt::underlying(job));
}

Arrivals::Arrivals(const Premises& premises) : premises_(premises) {
  if (create_directory(premises.folder.arrivals())) {
    sync_path(premises.folder.path());
  }
}

std::set<Attempt> Arrivals::list() const {
  std::set<Attempt> attempts;
  for (const auto& entry : std::filesystem::directory_iterator(premises_.folder.arrivals())) {
    unsigned job = 0;
    unsigned item = 0;
    unsigned number = 0;
    if (std::sscanf(entry.path().filename().c_str(), "%u.%u.%u.", &job, &item, &number) == 3) {
      attempts.insert({{JobId{job}, item}, number});
    }
  }
  return attempts;
}

void Arrivals::admit(const Attempt& attempt, Party seller, const Yield& yield,
                     const ParcelStore& store) const {
  discard(attempt);
  for (const auto& [number, part] :
       {std::pair{yield.streams, kStreamsPart}, {yield.files, kFilesPart}}) {
    if (number == 0) {
      continue;
    }
    const std::filesystem::path parcel = store.file({seller, number});
    if (seller == premises_.self) {
      // As the seller, this node keeps the parcel until the contract closes.
      create_hard_link(parcel, archive(attempt, part));
    } else {
      check_archive(parcel, destination_of(attempt.task, part));
      rename(parcel, archive(attempt, part));
    }
  }
  sync_path(premises_.folder.arrivals());
}

std::optional<std::filesystem::path> Arrivals::deliver(const Attempt& attempt) const {
  consume_archive(archive(attempt, kStreamsPart), destination_of(attempt.task, kStreamsPart));
  const Unpacking destination = destination_of(attempt.task, kFilesPart);
  const auto taker = consume_archive(archive(attempt, kFilesPart), destination);
  return taker && !equivalent(*taker, destination.folder) ? taker : std::nullopt;
}

Unpacking Arrivals::destination_of(TaskId task, std::string_view part) const {
  if (part == kStreamsPart) {
    const auto logs = logs_of(task);
    return {.folder = logs, .otherwise = logs, .only = std::vector<std::string>{"out", "err"}};
  }
  const StoredJob job = premises_.records.job(task.job).value();
  const Order order = order_in(job.submission.brief);
  const auto apart = outputs_folder(job.origin, task.job);
  if (!order.is_array()) {
    return {.folder = job.origin, .otherwise = apart, .only = order.outputs};
  }
  // The folder is the item's alone, so names that depend on the item need no list.
  const auto own = apart / std::to_string(order.number_of(task.item));
  const bool marked = std::ranges::any_of(order.outputs, [](const std::string& output) {
    return output.find(kItemMark) != std::string::npos;
  });
  return {.folder = own,
          .otherwise = own,
          .only = marked ? std::nullopt : std::optional(order.outputs)};
}

void Arrivals::discard(const Attempt& attempt) const {
  remove(archive(attempt, kStreamsPart));
  remove(archive(attempt, kFilesPart));
}

std::filesystem::path Arrivals::logs_of(JobId job) const {
  return premises_.folder.logs() / std::to_string(fmt::underlying(job));
}

std::filesystem::path Arrivals::logs_of(TaskId task) const {
  return logs_of(task.job) / std::to_string(task.item);
}

std::filesystem::path Arrivals::archive(const Attempt& attempt, std::string_view part) const {
  return premises_.folder.arrivals() / fmt::format("{}.{}.{}.{}", fmt::underlying(attempt.task.job),
                                                   attempt.task.item, attempt.number, part);
}

}  // namespace gridmarket::nodes
