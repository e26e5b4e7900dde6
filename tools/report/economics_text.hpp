// The cost of a cluster and of a token, in words and JSON.
#pragma once

#include <functional>
#include "sim/analysis/result_json.hpp"
#include "sim/study/outcome.hpp"
#include "sim/study/ranking.hpp"

namespace closim::inline report {

// The slowdown and the name of the job that suffers most; empty unless there are several.
std::string worst_job_cell(std::span<const JobPace> jobs);

std::string format_token_cost(double usd);  // $0.412
// Of a million tokens; empty if none are made.
std::string token_cost_cell(const Economics& economics);
// The total cost and, if a job trains, the cost of a million tokens.
std::string economics_summary(const Economics& economics);

// Says how far each price must move to change the winner. It is empty unless there are rivals.
std::string price_margins_text(const TokenRanking& ranking,
                               const std::function<std::string(std::size_t candidate)>& label);
Json price_margins_json(const TokenRanking& ranking);

}  // namespace closim::inline report
