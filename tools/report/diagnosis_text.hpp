// Why a job lost time, what its end waited for, and what would help.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/result.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

// One sentence, or nothing if the job was not diagnosed.
std::string loss_summary(const JobResult& job);

void report_diagnosis(const JobResult& job, Report& report);
void report_what_if(const Result& result, Report& report);

}  // namespace closim::inline report
