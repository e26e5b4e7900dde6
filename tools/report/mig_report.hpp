// MIG layouts and their changes, as text and as JSON.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "workloads/mig/mig_groups.hpp"

namespace closim::inline report {

Json layout_json(const MigFamily& family, const MigLayout& layout);

// With `changes`, only the groups that differ from the old plan, and how.
std::string mig_text(const MigPlan& plan, const std::vector<MigGroup>& groups, bool changes);
Json mig_json(const MigPlan& plan, const std::vector<MigGroup>& groups, bool changes);

std::string full_layouts_text(const MigFamily& family);
Json full_layouts_json(const MigFamily& family);

}  // namespace closim::inline report
