#include "nodes/journal/records.hpp"

#include <map>

#include "nodes/journal/database.hpp"
#include "nodes/journal/migration.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::size_t kPageRows = 256;
/// Folded in one transaction, for which the journal waits.
constexpr int kPaymentsPerFold = 10'000;

struct FoldedLine {
  std::int64_t id = 0;
  Paid paid;
};

/// Folds the next lines after `last` into those so far. Returns whether there may be more.
bool fold_next_payments(SQLite::Database& database, Time before, std::int64_t& last,
                        std::map<std::pair<Party, Party>, FoldedLine>& folded) {
  std::vector<FoldedLine> lines;
  Query next(database, "SELECT * FROM ledger WHERE id > ? ORDER BY id LIMIT ?");
  for (next.with(last, kPaymentsPerFold); next.next() && next.time(1) < before;) {
    lines.push_back({last = next.number(0), next.decoded<Paid>(2)});
  }
  Query drop(database, "DELETE FROM ledger WHERE id = ?");
  Query rewrite(database, "UPDATE ledger SET fact = ?2 WHERE id = ?1");
  for (const auto& [id, paid] : lines) {
    const auto [sum, first] = folded.try_emplace({paid.from, paid.to}, FoldedLine{id, paid});
    if (!first) {
      FoldedLine& line = sum->second;
      drop.with(line.id).run();
      line = {id, {paid.from, paid.to, line.paid.amount + paid.amount}};
      rewrite.with(id, SqlBytes{encode(line.paid)}).run();
    }
  }
  return std::ssize(lines) == kPaymentsPerFold;
}

StoredJob read_stored_job(const Query& row) {
  return {.submission = row.decoded<Submission>(4),
          .origin = row.text(3),
          .waits = row.has(2) ? row.decoded<Reason>(2) : Reason{},
          .ended = row.has(1)};
}

std::vector<Step> read_history(const std::string& bytes) {
  std::vector<Step> steps;
  for (WireReader reader(bytes); !reader.rest().empty();) {
    Step step;
    reader(step);
    if (steps.empty() || steps.back().state != step.state || steps.back().seller != step.seller) {
      steps.push_back(step);
    }
  }
  return steps;
}

}  // namespace

Records::Records(const std::filesystem::path& file, bool is_new) {
  prepare_journal(file, is_new);
  database_ = std::make_unique<SQLite::Database>(connect_to_journal(file));
  migrate_journal(*database_);
}

Records::~Records() = default;

template <class Row, class Read, class... Values>
void Records::each_row(const char* sql, Read read, const Visitor<Row>& visit,
                       const Values&... values) const {
  std::int64_t last_key = -1;
  std::vector<Row> page;
  do {
    page.clear();
    {
      const std::scoped_lock lock(mutex_);
      Query query(*database_, sql);
      query.with(last_key, values...);
      while (page.size() < kPageRows && query.next()) {
        last_key = query.number(0);
        page.push_back(read(query));
      }
    }
    std::ranges::for_each(page, std::cref(visit));
  } while (page.size() == kPageRows);
}

std::optional<std::string> Records::note(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  Query query(*database_, "SELECT value FROM notes WHERE name = ?");
  return query.with(name).next() ? std::optional(query.text(0)) : std::nullopt;
}

void Records::set_note(const std::string& name, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  Query(*database_, "REPLACE INTO notes VALUES(?, ?)").with(name, SqlBytes{value}).run();
}

void Records::replay_jobs(const Visitor<Fact>& visit) const {
  each_row<StoredJob>("SELECT * FROM jobs WHERE id > ? AND ended IS NULL ORDER BY id",
                      read_stored_job, [&](const StoredJob& job) { replay_job(job, visit); });
}

void Records::replay_job(StoredJob job, const Visitor<Fact>& visit) const {
  const JobId id = job.submission.job;
  job.submission.lines = lines_of(id);
  visit(Submitted{std::move(job.submission)});
  if (job.waits.cause != Cause::kNone) {
    visit(JobWaits{id, job.waits});
  }
  each_task(id, visit);
}

decltype(Submission::lines) Records::lines_of(JobId job) const {
  const std::scoped_lock lock(mutex_);
  Query query(*database_, "SELECT lines FROM lines WHERE job = ?");
  return query.with(job).next() ? query.decoded<decltype(Submission::lines)>(0) : nullptr;
}

std::vector<Fact> Records::standing() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Fact> facts;
  for (Query query(*database_, "SELECT fact FROM standing ORDER BY kind, subject"); query.next();) {
    facts.push_back(query.decoded<Fact>(0));
  }
  return facts;
}

JobId Records::last_job() const {
  const std::scoped_lock lock(mutex_);
  Query query(*database_, "SELECT seq FROM sqlite_sequence WHERE name = 'jobs'");
  return query.next() ? query.number<JobId>(0) : JobId{};
}

std::size_t Records::open_job_count() const {
  const std::scoped_lock lock(mutex_);
  Query query(*database_, "SELECT count(*) FROM jobs WHERE ended IS NULL");
  query.next();
  return query.number<std::size_t>(0);
}

std::vector<StoredJob> Records::latest_jobs(std::uint32_t most) const {
  const std::scoped_lock lock(mutex_);
  std::vector<StoredJob> jobs;
  Query query(*database_, "SELECT * FROM jobs ORDER BY id DESC LIMIT ?");
  for (query.with(most); query.next();) {
    jobs.push_back(read_stored_job(query));
  }
  return jobs;
}

std::optional<StoredJob> Records::job(JobId job) const {
  const std::scoped_lock lock(mutex_);
  Query query(*database_, "SELECT * FROM jobs WHERE id = ?");
  return query.with(job).next() ? std::optional(read_stored_job(query)) : std::nullopt;
}

void Records::each_job(const Visitor<StoredJob>& visit) const {
  each_row("SELECT * FROM jobs WHERE id > ? ORDER BY id", read_stored_job, visit);
}

std::optional<StoredTask> Records::task(TaskId task) const {
  const std::scoped_lock lock(mutex_);
  Query query(*database_,
              "SELECT item + count, fact, history FROM tasks WHERE job = ? AND item <= ? "
              "ORDER BY item DESC LIMIT 1");
  if (!query.with(task.job, task.item).next() || query.number(0) <= task.item) {
    return std::nullopt;
  }
  return StoredTask{query.decoded<TaskChanged>(1), read_history(query.text(2))};
}

void Records::each_task(JobId job, const Visitor<TaskChanged>& visit) const {
  const auto read = [](const Query& row) { return row.decoded<TaskChanged>(1); };
  each_row("SELECT item, fact FROM tasks WHERE item > ? AND job = ? ORDER BY item", read, visit,
           job);
}

std::vector<StoredTask> Records::running_tasks(JobId job) const {
  const std::scoped_lock lock(mutex_);
  std::vector<StoredTask> tasks;
  Query query(*database_, "SELECT fact, history FROM tasks WHERE job = ? AND state IN (?, ?)");
  for (query.with(job, TaskState::kActive, TaskState::kStageOut); query.next();) {
    tasks.push_back({query.decoded<TaskChanged>(0), read_history(query.text(1))});
  }
  return tasks;
}

Tally Records::tally(const Submission& job) const {
  const std::scoped_lock lock(mutex_);
  Tally tally{.waiting = job.count};
  Query query(*database_, "SELECT state, count, cost FROM tasks WHERE job = ?");
  for (query.with(job.job); query.next();) {
    const auto count = query.number<std::uint32_t>(1);
    tally.waiting -= count;
    tally.add(query.number<TaskState>(0), count, Money{query.number(2)});
  }
  return tally;
}

void Records::each_payment(const Visitor<LedgerLine>& visit) const {
  const auto read = [](const Query& row) { return LedgerLine{row.time(1), row.decoded<Paid>(2)}; };
  each_row("SELECT * FROM ledger WHERE id > ? ORDER BY id", read, visit);
}

std::vector<JobId> Records::jobs_ended_before(Time time) const {
  std::vector<JobId> jobs;
  each_row<JobId>(
      "SELECT id FROM jobs WHERE id > ? AND ended < ? ORDER BY id",
      [](const Query& row) { return row.number<JobId>(0); },
      [&](JobId job) { jobs.push_back(job); }, time);
  return jobs;
}

void Records::forget_job(JobId job) {
  const std::scoped_lock lock(mutex_);
  SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
  Query(*database_, "DELETE FROM tasks WHERE job = ?").with(job).run();
  Query(*database_, "DELETE FROM lines WHERE job = ?").with(job).run();
  Query(*database_, "DELETE FROM standing WHERE kind = ? AND subject = ?")
      .with(JobEnded::kKind, SqlBytes{encode(job)})
      .run();
  Query(*database_, "DELETE FROM jobs WHERE id = ?").with(job).run();
  transaction.commit();
}

void Records::skip_jobs(std::uint32_t count) {
  const std::int64_t last = static_cast<std::int64_t>(last_job()) + count;
  const std::scoped_lock lock(mutex_);
  SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
  Query(*database_, "DELETE FROM sqlite_sequence WHERE name = 'jobs'").run();
  Query(*database_, "INSERT INTO sqlite_sequence VALUES('jobs', ?)").with(last).run();
  transaction.commit();
}

void Records::fold_payments_before(Time time) {
  std::map<std::pair<Party, Party>, FoldedLine> folded;
  std::int64_t last = -1;
  for (bool more = true; more;) {
    const std::scoped_lock lock(mutex_);
    SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
    more = fold_next_payments(*database_, time, last, folded);
    transaction.commit();
  }
}

}  // namespace gridmarket::nodes
