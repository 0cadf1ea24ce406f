#include "sims/output/run_files.hpp"

#include "formats/csv_writer.hpp"
#include "sims/output/welfare.hpp"

namespace gridmarket::sims {

void write_tasks(std::ostream& out, const Scenario& scenario, const Results& results) {
  formats::CsvWriter csv(out);
  csv.row({"task", "user", "outcome", "reason", "resource", "cores", "length", "submit", "start",
           "finish", "deadline", "attempts", "price", "cost", "reservation", "value", "bid",
           "budget", "estimate"});
  for (std::size_t place = 0; place < scenario.tasks.size(); ++place) {
    const ScenarioTask& task = scenario.tasks[place];
    const TaskResult& result = results.tasks[place];
    csv.count(place + 1).text(scenario.users[task.user].name);
    csv.text(to_string(result.outcome)).text(to_string(result.reason));
    csv.text(scenario.name_of(result.resource)).count(task.cores).seconds(task.length);
    csv.seconds(task.submit).seconds(result.period.start).seconds(result.period.end);
    csv.seconds(task.deadline).count(result.attempts);
    (result.resource == kNobody ? csv.blank() : csv.credits(result.price)).credits(result.cost);
    csv.text(result.reservation == kNoReservation ? "" : to_string(result.reservation));
    const std::optional<TaskValue> value = scenario.value_of(place);
    value ? csv.credits(value->amount) : csv.blank();
    const Price* last_bid = find_in(results.bids, scenario.job_at(place));
    task.bid > Price{} ? csv.credits(last_bid != nullptr ? *last_bid : task.bid) : csv.blank();
    task.budget != Money::unlimited() ? csv.credits(task.budget) : csv.blank();
    csv.seconds(task.estimate);
    csv.end_row();
  }
}

void write_prices(std::ostream& out, const Scenario& scenario, const Results& results) {
  formats::CsvWriter csv(out);
  csv.row({"time", "resource", "load", "price"});
  for (const PricePoint& point : results.prices) {
    csv.seconds(point.time).text(scenario.name_of(point.resource));
    csv.number(point.load).credits(point.price);
    csv.end_row();
  }
}

void write_schedule(std::ostream& out, const Scenario& scenario, const Results& results) {
  formats::CsvWriter csv(out);
  csv.row({"time", "task", "state", "resource"});
  for (const ScheduleStep& step : results.steps) {
    csv.seconds(step.time).count(step.place + 1).text(to_string(step.state));
    csv.text(scenario.name_of(step.resource));
    csv.end_row();
  }
}

void write_ledger(std::ostream& out, const Scenario& scenario, const Results& results) {
  formats::CsvWriter csv(out);
  csv.row({"time", "from", "to", "amount", "task"});
  for (const Payment& payment : results.payments) {
    csv.seconds(payment.time).text(scenario.name_of(payment.from));
    csv.text(scenario.name_of(payment.to)).credits(payment.amount);
    if (payment.job == JobId{}) {
      csv.blank();
    } else {
      csv.count(static_cast<std::uint64_t>(payment.job));
    }
    csv.end_row();
  }
}

void write_users(std::ostream& out, const Sample& sample) {
  formats::CsvWriter csv(out);
  csv.row({"user", "tasks", "on_time", "mean_response", "paid", "value", "surplus"});
  const std::vector<BuyerResult> buyers = buyer_results(sample);
  for (std::size_t place = 0; place < buyers.size(); ++place) {
    const BuyerResult& buyer = buyers[place];
    csv.text(sample.scenario().users[place].name).count(buyer.tasks).count(buyer.on_time);
    csv.number(ratio(buyer.response_seconds, static_cast<double>(buyer.completed)));
    csv.credits(buyer.paid);
    if (sample.has_values()) {
      csv.credits(buyer.value).credits(buyer.surplus());
    } else {
      csv.blank().blank();
    }
    csv.end_row();
  }
}

void write_resources(std::ostream& out, const Sample& sample) {
  formats::CsvWriter csv(out);
  csv.row({"resource", "site", "cores", "speed", "price", "cost", "on_time", "utilisation_percent",
           "price_capped_percent", "revenue", "running_cost", "profit"});
  const std::vector<double> on_time = sample.on_time_by_resource();
  for (std::size_t place = 0; place < on_time.size(); ++place) {
    const ResourceSpec& resource = sample.scenario().resources[place];
    const Listing& listing = *resource.listing;
    const SellerResult& seller = sample.results().sellers.at(place);
    csv.text(listing.name).text(listing.site).count(listing.cores).number(listing.speed);
    csv.credits(listing.base_price).credits(resource.cost).count(std::llrint(on_time[place]));
    csv.number(100 * sample.use()[place]).number(100 * seller.capped_share);
    csv.credits(seller.revenue).credits(seller.running_cost).credits(seller.profit());
    csv.end_row();
  }
}

}  // namespace gridmarket::sims
