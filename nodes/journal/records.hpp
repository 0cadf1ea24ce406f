// Reads what the journal has committed, and keeps the host's own notes beside it.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "nodes/journal/rows.hpp"

namespace SQLite {
class Database;
}

namespace gridmarket::nodes {

/// Any thread may call it. Long lists are read a page at a time, so a slow visitor blocks no one.
class Records {
 public:
  template <class Row>
  using Visitor = std::function<void(const Row&)>;

  /// Migrates an older journal, so the caller must hold the folder's lock. Throws as
  /// prepare_journal() does.
  Records(const std::filesystem::path& file, bool is_new);
  ~Records();

  std::optional<std::string> note(const std::string& name) const;
  /// Durable when it returns.
  void set_note(const std::string& name, const std::string& value);

  /// The facts of the jobs that have not ended.
  void replay_jobs(const Visitor<Fact>& visit) const;
  /// The other facts from which roles restart: accounts, contracts and peers.
  std::vector<Fact> standing() const;

  /// The highest ever stored, pruned or not.
  JobId last_job() const;
  std::size_t open_job_count() const;
  /// The newest first.
  std::vector<StoredJob> latest_jobs(std::uint32_t most) const;
  std::optional<StoredJob> job(JobId job) const;
  /// They are kept until the job succeeds or is pruned.
  decltype(Submission::lines) lines_of(JobId job) const;
  void each_job(const Visitor<StoredJob>& visit) const;
  /// The row that covers the item. A task that never changed has none.
  std::optional<StoredTask> task(TaskId task) const;
  void each_task(JobId job, const Visitor<TaskChanged>& visit) const;
  /// Those that are `active` or in `stage-out`.
  std::vector<StoredTask> running_tasks(JobId job) const;
  Tally tally(const Submission& job) const;
  void each_payment(const Visitor<LedgerLine>& visit) const;

  std::vector<JobId> jobs_ended_before(Time time) const;
  void forget_job(JobId job);
  /// Raises `last_job`.
  void skip_jobs(std::uint32_t count);
  /// Leaves one line, with their sum, of the earlier payments from each payer to each payee.
  void fold_payments_before(Time time);

 private:
  /// The first column of `sql` is a rising key, and its first parameter the last key seen.
  template <class Row, class Read, class... Values>
  void each_row(const char* sql, Read read, const Visitor<Row>& visit,
                const Values&... values) const;
  void replay_job(StoredJob job, const Visitor<Fact>& visit) const;

  mutable std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace gridmarket::nodes
