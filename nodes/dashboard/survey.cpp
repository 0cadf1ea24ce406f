#include "nodes/dashboard/survey.hpp"

#include <fmt/format.h>

#include "nodes/control/client.hpp"
#include "nodes/desks/job_view.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::size_t kLongestShownCommand = 120;

SurveyedJob survey_job(const JobView& job) {
  std::string command = fmt::to_string(fmt::join(job.order().command, " "));
  if (command.size() > kLongestShownCommand) {
    command = command.substr(0, kLongestShownCommand) + "…";
  }
  return {job.item() ? job.row_of(job.task(*job.item())) : job.summary(),
          job.stored().submission.time, std::move(command)};
}

}  // namespace

Survey take_survey(const Premises& premises) {
  const std::filesystem::path& folder = premises.folder.path();
  Survey survey{.name = premises.name_of(premises.self),
                .time = premises.clock.now(),
                .members = ask(folder, MembersRequest{}),
                .balances = ask(folder, BalanceRequest{}),
                .last_job = premises.records.last_job(),
                .open_jobs = premises.records.open_job_count()};
  for (StoredJob& job : premises.records.latest_jobs(kMostSurveyedJobs)) {
    survey.jobs.push_back(survey_job({premises, std::move(job)}));
  }
  ask(folder, ReservationsRequest{}, [&](ReservationRow row) {
    if (row.slot.period.end > survey.time &&
        survey.reservations.size() < kMostSurveyedReservations) {
      survey.reservations.push_back(std::move(row));
    }
  });
  return survey;
}

}  // namespace gridmarket::nodes
