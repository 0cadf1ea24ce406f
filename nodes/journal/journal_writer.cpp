#include "nodes/journal/journal_writer.hpp"

#include "nodes/journal/database.hpp"
#include "nodes/journal/rows.hpp"
#include "protocols/retention.hpp"

namespace gridmarket::nodes {

class JournalWriter::Tables {
 public:
  explicit Tables(const std::filesystem::path& file) : database_(connect_to_journal(file)) {}

  void write(const std::vector<DatedFact>& facts, const Origins& origins) {
    origins_ = &origins;
    tasks_.clear();
    standing_.clear();
    SQLite::Transaction transaction(database_, SQLite::TransactionBehavior::IMMEDIATE);
    for (const DatedFact& dated : facts) {
      current_ = &dated;
      std::visit(Retention<Tables>{*this}, dated.fact);
    }
    write_tasks();
    write_standing();
    transaction.commit();
  }

 private:
  friend Retention<Tables>;

  struct TaskUpdate {
    const TaskChanged* latest = nullptr;
    SqlBytes steps;
  };

  void log(const Submitted& fact) {
    Submission submission = fact.submission;
    if (const auto lines = std::exchange(submission.lines, nullptr)) {
      add_lines_.with(submission.job, SqlBytes{encode(lines)}).run();
    }
    add_job_.with(submission.job, origins_->at(submission.job), SqlBytes{encode(submission)}).run();
  }
  void log(const JobWaits& fact) { set_waits_.with(fact.job, SqlBytes{encode(fact.reason)}).run(); }
  void log(const TaskChanged& fact) {
    TaskUpdate& update = tasks_[fact.attempt.task];
    update.latest = &fact;
    const Reason reason = fact.state == TaskState::kReady ? fact.execution.reason : Reason{};
    update.steps.bytes += encode(Step{current_->time, fact.state, fact.seller, reason});
  }
  void log(const JobEnded& fact) {
    end_job_.with(fact.job, current_->time).run();
    if (!fact.failed()) {
      drop_lines_.with(fact.job).run();
    }
  }

  void log(const JobReopened& fact) {
    Submission submission = fact.submission;
    submission.lines = nullptr;
    reopen_job_.with(submission.job, SqlBytes{encode(submission)}).run();
    drop_runs_.with(submission.job).run();
  }
  void log(const Paid& fact) { add_payment_.with(current_->time, SqlBytes{encode(fact)}).run(); }

  /// The current fact stands until the next of its kind on the same subject.
  void keep(const auto& subject) {
    const auto kind = std::visit(
        []<class Kind>(const Kind& /*fact*/) { return kind_of(std::type_identity<Kind>{}); },
        current_->fact);
    standing_[{kind.value(), encode(subject)}] = &current_->fact;
  }

  template <class... Kinds>
  void forget(const auto& subject) {
    ((standing_[{Kinds::kKind, encode(subject)}] = nullptr), ...);
  }

  void write_tasks() {
    for (const auto& [task, update] : tasks_) {
      const TaskChanged& fact = *update.latest;
      set_task_
          .with(task.job, task.item, fact.count, fact.state, fact.cost.thousandths, update.steps,
                SqlBytes{encode(fact)})
          .run();
    }
  }

  void write_standing() {
    for (const auto& [key, fact] : standing_) {
      if (fact != nullptr) {
        set_standing_.with(key.first, SqlBytes{key.second}, SqlBytes{encode(*fact)}).run();
      } else {
        drop_standing_.with(key.first, SqlBytes{key.second}).run();
      }
    }
  }

  SQLite::Database database_;
  Query add_job_{database_, "INSERT INTO jobs(id, origin, submission) VALUES(?, ?, ?)"};
  Query add_lines_{database_, "INSERT INTO lines VALUES(?, ?)"};
  Query set_waits_{database_, "UPDATE jobs SET waits = ?2 WHERE id = ?1"};
  Query end_job_{database_, "UPDATE jobs SET ended = ?2 WHERE id = ?1"};
  Query reopen_job_{database_,
                    "UPDATE jobs SET ended = NULL, waits = NULL, submission = ?2 WHERE id = ?1"};
  Query drop_runs_{database_, "DELETE FROM tasks WHERE job = ? AND count > 1"};
  Query drop_lines_{database_, "DELETE FROM lines WHERE job = ?"};
  // The history of a task that is offered and refused without end starts again at 64 KiB.
  Query set_task_{
      database_,
      "INSERT INTO tasks VALUES(?1, ?2, ?3, ?4, ?5, ?6, ?7) "
      "ON CONFLICT(job, item) DO UPDATE SET count = ?3, state = ?4, cost = ?5, fact = ?7, "
      "history = iif(length(history) < 65536, CAST(history || ?6 AS BLOB), ?6)"};
  Query add_payment_{database_, "INSERT INTO ledger(time, fact) VALUES(?, ?)"};
  Query set_standing_{database_, "REPLACE INTO standing VALUES(?, ?, ?)"};
  Query drop_standing_{database_, "DELETE FROM standing WHERE kind = ? AND subject = ?"};

  // These point into the group that is being written.
  const Origins* origins_ = nullptr;
  const DatedFact* current_ = nullptr;
  std::map<TaskId, TaskUpdate> tasks_;
  std::map<std::pair<RecordKind, std::string>, const Fact*> standing_;
};

JournalWriter::JournalWriter(const std::filesystem::path& file)
    : tables_(std::make_unique<Tables>(file)) {}

JournalWriter::~JournalWriter() = default;

void JournalWriter::write(const std::vector<DatedFact>& facts, const Origins& origins) {
  tables_->write(facts, origins);
}

}  // namespace gridmarket::nodes
