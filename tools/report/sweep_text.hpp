// A sweep's results as CSV, as JSON and for the terminal.
#pragma once

#include <string>
#include <vector>

#include "sim/sweep/sweep_table.hpp"
#include "tools/report/table.hpp"

namespace closim::inline report {

std::string sweep_csv(const SweepTable& table);
Json sweep_json(const SweepTable& table, const SweepSummary& summary);

// A few sentences: the fastest point, the cheapest that is nearly as fast, and what the cheapest saves and
// loses.
std::string sweep_answer(const SweepSummary& summary);

// "fabric.oversubscription=3, network.routing=ecmp", without the key `skipped`.
std::string outcome_label(const Outcome& outcome, std::size_t skipped = ~std::size_t{0});

// A row for each of the first `most` outcomes.
Table outcome_table(const SweepSummary& summary, std::size_t most);

std::string sweep_text(const SweepSummary& summary);

}  // namespace closim::inline report
