// Each study's answer, as a report and as JSON.
#pragma once

#include "sim/compare/comparison.hpp"
#include "sim/design/design_space.hpp"
#include "sim/layout/layout_search.hpp"
#include "sim/sweep/sweep_table.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

std::string sweep_csv(const SweepTable& table);
Json sweep_json(const SweepTable& table, const SweepSummary& summary);

// A few sentences: the fastest point, the cheapest that is nearly as fast, and what the cheapest saves and
// loses.
std::string sweep_answer(const SweepSummary& summary);

// "3:1 oversubscription and ecmp routing", without the key `skipped`.
std::string outcome_label(const SweepOutcome& outcome, std::size_t skipped = ~std::size_t{0});

// A row for each of the first `most` outcomes.
Table outcome_table(const SweepSummary& summary, std::size_t most);

std::string sweep_text(const SweepSummary& summary);

// "sn5600, 3 tiers, 3:1 and 1:1, 1 plane, 8 rails, spray".
std::string design_label(const Design& design);
std::string design_answer(const DesignResult& result);
// The answer is for the terminal alone, since a page leads with it.
Report design_report(const DesignResult& result);
Json design_json(const DesignResult& result);

// Such as "tp 8, pp 16, dp 128, 1f1b x2, zero 1". `ranks` are the job's.
std::string layout_label(const Layout& layout, std::uint32_t ranks);

std::string layout_text(const LayoutSpace& space, const LayoutResult& result, std::size_t shown);
Json layout_json(const LayoutSpace& space, const LayoutResult& result);

// A row for each key in which the scenarios differ, under their names. There is no row if none does.
Cells difference_cells(const Comparison& comparison);

// The recommendation, its margin, and what could overturn it.
std::string compare_answer(const Comparison& comparison);
// The answer is for the terminal alone, since a page leads with it.
Report compare_report(const Comparison& comparison);
Json compare_json(const Comparison& comparison);

// Whether a job's key says how much work it does. `separator` parts the steps of its path.
bool sets_work(std::string_view path, char separator);

}  // namespace closim::inline report
