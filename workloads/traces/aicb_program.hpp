// The rows of an AICB file, and the programs that replay them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "workloads/program/job_context.hpp"
#include "workloads/program/program.hpp"

namespace closim::inline traces {

enum class AicbGroup : std::uint8_t { tensor, data, expert, expert_data };

struct AicbRow {
  struct Part {
    Time compute;
    std::vector<CollectiveOp> ops;
    AicbGroup group = AicbGroup::tensor;
    Bytes size;
  };

  std::string name;
  std::array<Part, 3> parts;  // the forward pass, the input gradient and the weight gradient
  Time update;
};

struct AicbModel {
  std::uint32_t ranks = 0;
  std::uint32_t tp = 1;
  std::uint32_t ep = 1;
  std::uint32_t pp = 1;
  std::uint32_t microbatches = 1;
  Bytes pipeline_message;
  std::vector<AicbRow> rows;
};

Workload build_aicb_workload(const AicbModel& model, const JobContext& context);

}  // namespace closim::inline traces
