#include "nodes/identity/key.hpp"
#include "nodes/journal/records.hpp"
#include "protocols/audit/auditor.hpp"
#include "soak/checks.hpp"

namespace gridmarket::testing {
namespace {

void show_journal(Auditor& auditor, const GridNode& node) {
  const Party party = nodes::Key::load_or_create(node.folder() / "key.pem").party();
  const nodes::Records records(node.folder() / "journal.db", false);
  const auto note = [&](const Fact& fact) { auditor.note(party, fact); };
  records.each_job([&](const nodes::StoredJob& job) {
    note(Submitted{job.submission});
    records.each_task(job.submission.job, note);
    if (job.ended) {
      note(JobEnded{job.submission.job});
    }
  });
  records.each_payment([&](const nodes::LedgerLine& line) { note(line.paid); });
  for (const Fact& fact : records.standing()) {
    // The end of a failed job also stands, and was noted above.
    if (!std::holds_alternative<JobEnded>(fact)) {
      note(fact);
    }
  }
}

}  // namespace

Breaches check_journals(const Soak& soak) {
  try {
    Auditor auditor;
    for (const GridNode* node : soak.nodes()) {
      show_journal(auditor, *node);
    }
    auditor.check_end();
  } catch (const BrokenPromise& breach) {
    return {breach.what()};
  }
  return {};
}

}  // namespace gridmarket::testing
