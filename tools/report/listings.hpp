// What the commands that give no Result print: slices, tables of sizes, and the keys' reference.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/calibration/size_sweep.hpp"
#include "workloads/mig/mig_groups.hpp"

namespace closim::inline report {

Json layout_json(const MigFamily& family, const MigLayout& layout);

// With `changes`, only the groups that differ from the old plan, and how.
std::string mig_text(const MigPlan& plan, const std::vector<MigGroup>& groups, bool changes);
Json mig_json(const MigPlan& plan, const std::vector<MigGroup>& groups, bool changes);

std::string full_layouts_text(const MigFamily& family);
Json full_layouts_json(const MigFamily& family);

struct SizeTable {
  CollectiveOp op;
  std::uint32_t ranks;       // of one communicator
  std::uint32_t hosts;       // of the job
  std::uint32_t groups = 1;  // communicators that run at once
  std::vector<SizeRow> rows = {};
  // After --fit, the rows are those of the fitted GPU.
  std::optional<GpuSpec> fitted = {};
  GpuSpec unfitted = {};
  std::vector<SizeRow> unfitted_rows = {};
};

// In nccl-tests' columns, or with the measurements beside if there are any.
std::string size_table_text(const SizeTable& table);

Json json_of(const SizeTable& table);

Json json_schema(const Schema& schema);
// The text of docs/reference/keys.md.
std::string key_reference(const Schema& schema);

}  // namespace closim::inline report
