#include "sims/report/auction_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sims/report/run_tables.hpp"

namespace gridmarket::sims {
namespace {

constexpr std::size_t kMostCalendars = 12;
constexpr std::size_t kMostReservationRows = 24;
constexpr std::size_t kCalendarBins = 200;
constexpr std::size_t kMostBidPoints = 300;
constexpr std::size_t kMostBidBars = 24;

/// Sums over equal parts of a period.
class Bins {
 public:
  explicit Bins(Period whole)
      : start_(to_seconds(whole.start)),
        width_(std::max(to_seconds(whole.length()), 1e-6) / kCalendarBins) {}

  void add_at(Time time, double amount) { sums_[bin_of(time)] += amount; }

  /// Adds `level` to each bin, in proportion to how much of the bin `period` covers.
  void add_over(Period period, double level) {
    for (std::size_t bin = bin_of(period.start); bin <= bin_of(period.end); ++bin) {
      const double from = std::max(edge(bin), to_seconds(period.start));
      const double to = std::min(edge(bin + 1), to_seconds(period.end));
      sums_[bin] += level * std::max(to - from, 0.0) / width_;
    }
  }

  formats::Series series(std::string name) const {
    formats::Series series{.name = std::move(name), .y = sums_};
    for (std::size_t bin = 0; bin < kCalendarBins; ++bin) {
      series.x.push_back(edge(bin) + width_ / 2);
    }
    return series;
  }

  formats::Series running_total(std::string name) const {
    formats::Series total = series(std::move(name));
    std::partial_sum(total.y.begin(), total.y.end(), total.y.begin());
    return total;
  }

 private:
  double edge(std::size_t bin) const { return start_ + width_ * static_cast<double>(bin); }
  std::size_t bin_of(Time time) const {
    return static_cast<std::size_t>(
        std::clamp((to_seconds(time) - start_) / width_, 0.0, kCalendarBins - 1.0));
  }

  double start_;
  double width_;
  std::vector<double> sums_ = std::vector<double>(kCalendarBins);
};

/// The part of its slot for which the cores were set aside.
Period period_reserved(const Reservation& reservation, const ReservedPart& part) {
  const Period& period = part.slot.period;
  return {period.start, std::clamp(reservation.closed, period.start, period.end)};
}

Period whole_run(const Sample& sample) {
  Period whole{Time{}, sample.period().end < kNever ? sample.period().end : Time{}};
  for (const Reservation& reservation : sample.results().reservations) {
    for (const ReservedPart& part : reservation.parts) {
      const Period kept = period_reserved(reservation, part);
      whole.end = kept.length() > 0s ? std::max(whole.end, kept.end) : whole.end;
    }
  }
  return whole;
}

formats::Chart calendar_chart(const Sample& sample, std::size_t place) {
  const Listing& resource = *sample.scenario().resources[place].listing;
  Bins booked(whole_run(sample));
  Bins awarded = booked;
  Bins others = booked;
  for (const Reservation& reservation : sample.results().reservations) {
    for (const ReservedPart& part : reservation.parts) {
      if (part.seller == resource.party && part.item.empty()) {
        booked.add_over(period_reserved(reservation, part), part.slot.units);
      }
    }
  }
  for (const auto task_records : {sample.warmup(), sample.task_records()}) {
    for (const TaskRecord& task_record : task_records) {
      if (task_record.ran() && task_record.place() == place &&
          or_blank(task_record.task.spec).reservation == kNoReservation) {
        Bins& bins = task_record.result.reservation != kNoReservation ? awarded : others;
        bins.add_over(task_record.result.period, task_record.task.cores);
      }
    }
  }
  return {.title = fmt::format("{}: {}", abridged(resource.name), counted(resource.cores, "core")),
          .x_label = "Time (s)",
          .y_label = "Cores",
          .series = {booked.series("Booked ahead"), awarded.series("Reserved by auction"),
                     others.series("Other tasks")}};
}

/// Chooses the resources that have bookings first, and then the busiest.
std::vector<std::size_t> resources_to_chart(const Sample& sample) {
  std::vector<std::size_t> places;
  const auto add = [&](std::size_t place) {
    if (places.size() < kMostCalendars && std::ranges::count(places, place) == 0) {
      places.push_back(place);
    }
  };
  for (const Reservation& reservation : sample.results().reservations) {
    for (const ReservedPart& part : reservation.parts) {
      add(static_cast<std::size_t>(part.seller) - 1);
    }
  }
  std::ranges::for_each(busiest_resources(sample, kMostCalendars), add);
  std::ranges::sort(places);
  return places;
}

std::string refusal_of(const Reservation& reservation) {
  const std::string instead =
      reservation.earliest == kNever
          ? ""
          : fmt::format("; the earliest start is {}", to_seconds(reservation.earliest));
  return to_string(reservation.refusal) + instead;
}

formats::Sheet reservation_sheet(const Sample& sample) {
  const Scenario& scenario = sample.scenario();
  formats::Sheet sheet{"Bookings", {{"ID", "User", "State", "Start", "Paid", "Reason"}}};
  for (std::size_t place = 0; place < std::min(scenario.reservations.size(), kMostReservationRows);
       ++place) {
    const Reservation& reservation = sample.results().reservations[place];
    Money paid;
    for (const ReservedPart& part : reservation.parts) {
      paid += part.cost;
    }
    const std::string start =
        reservation.parts.empty()
            ? ""
            : readable(to_seconds(reservation.parts.front().slot.period.start), 3);
    sheet.rows.push_back({to_string(reservation.id),
                          abridged(scenario.users[scenario.reservations[place].user].name),
                          std::string(to_string(reservation.state)), start, to_string(paid),
                          refusal_of(reservation)});
  }
  return sheet;
}

formats::Chart bid_chart(std::vector<const TaskRecord*> bidders) {
  std::ranges::stable_sort(bidders, std::greater{},
                           [](const TaskRecord* it) { return it->task.bid; });
  formats::Chart chart{.title = "Bids and prices",
                       .x_label = "Tasks, highest bid first",
                       .y_label = "Credits per core-second",
                       .series = {{.name = "Bid"}, {.name = "Price paid"}}};
  const std::size_t points = std::min(bidders.size(), kMostBidPoints);
  for (std::size_t point = 0; point < points; ++point) {
    const std::size_t rank = point * bidders.size() / points;
    const TaskRecord& task_record = *bidders[rank];
    chart.series[0].y.push_back(task_record.task.bid.credits());
    chart.series[1].y.push_back(task_record.ran() ? task_record.result.price.credits()
                                                  : kUndefined);
    if (points <= kMostBidBars) {
      chart.categories.push_back(std::to_string(rank + 1));
    } else {
      chart.series[0].x.push_back(static_cast<double>(rank + 1));
    }
  }
  chart.series[1].x = chart.series[0].x;
  return chart;
}

formats::Chart revenue_chart(const Sample& sample) {
  Bins sellers(whole_run(sample));
  Bins meta_brokers = sellers;
  for (const Payment& payment : sample.results().payments) {
    const double credits = payment.amount.credits();
    const bool premium = payment.to >= sample.scenario().server_party(0);
    sellers.add_at(payment.time, premium ? -credits : credits);
    meta_brokers.add_at(payment.time, premium ? credits : 0);
  }
  return {.title = "Revenue so far",
          .x_label = "Time (s)",
          .y_label = "Credits",
          .series = {sellers.running_total("Sellers"), meta_brokers.running_total("Meta-brokers")}};
}

}  // namespace

formats::Section calendar_section(const Sample& sample, const Summary& /*summary*/) {
  const bool booked = !sample.results().reservations.empty();
  const auto reserved = [](const TaskRecord& task_record) {
    return task_record.result.reservation != kNoReservation;
  };
  if (!booked && sample.scenario().rules->binding != "batch" &&
      std::ranges::none_of(sample.task_records(), reserved)) {
    return {};
  }
  formats::Section section{
      .title = "Calendars",
      .note = fmt::format("Each point is the mean over 1/{} of the run. Up to {} resources are "
                          "shown: those with bookings, then the busiest.",
                          kCalendarBins, kMostCalendars)};
  for (const std::size_t place : resources_to_chart(sample)) {
    section.blocks.emplace_back(calendar_chart(sample, place));
  }
  if (booked) {
    section.blocks.emplace_back(reservation_sheet(sample));
  }
  return section;
}

formats::Section auction_section(const Sample& sample, const Summary& /*summary*/) {
  const Rules& rules = *sample.scenario().rules;
  std::vector<const TaskRecord*> bidders;
  for (const TaskRecord& task_record : sample.task_records()) {
    if (task_record.task.bid > Price{}) {
      bidders.push_back(&task_record);
    }
  }
  if (rules.auction == "none" || (bidders.empty() && rules.binding != "batch")) {
    return {};
  }
  formats::Section section{
      .title = "Auctions",
      .note = "In rounds, a seller passes all above its posted price to the meta-broker."};
  if (!bidders.empty()) {
    section.blocks.emplace_back(bid_chart(std::move(bidders)));
  }
  section.blocks.emplace_back(revenue_chart(sample));
  return section;
}

std::string reservation_text(const Sample& sample) {
  return sample.results().reservations.empty()
             ? ""
             : '\n' + formats::text_table(reservation_sheet(sample).rows);
}

}  // namespace gridmarket::sims
