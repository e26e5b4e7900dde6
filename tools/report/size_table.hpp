// A collective's sweep over sizes, as text and as JSON.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/calibration/size_sweep.hpp"

namespace closim::inline report {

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

}  // namespace closim::inline report
