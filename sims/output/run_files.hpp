// The CSV files of one run. They hold every task, those of the warm-up too.
#pragma once

#include <ostream>

#include "sims/results.hpp"
#include "sims/scenario/scenario.hpp"

namespace gridmarket::sims {

void write_tasks(std::ostream& out, const Scenario& scenario, const Results& results);
void write_prices(std::ostream& out, const Scenario& scenario, const Results& results);
void write_ledger(std::ostream& out, const Scenario& scenario, const Results& results);
void write_schedule(std::ostream& out, const Scenario& scenario, const Results& results);

}  // namespace gridmarket::sims
