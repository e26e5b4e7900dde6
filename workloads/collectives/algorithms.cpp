#include "workloads/collectives/algorithms.hpp"

#include <algorithm>
#include <array>

#include "workloads/collectives/direct.hpp"
#include "workloads/collectives/ring.hpp"

namespace closim {

const Names& collective_op_names() {
  static const Names names = {"allreduce", "allgather", "reducescatter", "alltoall",
                              "broadcast", "reduce",    "sendrecv"};
  return names;
}

double bus_factor(CollectiveOp op, std::uint32_t ranks) {
  const double others = (ranks - 1.0) / ranks;
  switch (op) {
    case CollectiveOp::allreduce: return 2 * others;
    case CollectiveOp::allgather:
    case CollectiveOp::reducescatter:
    case CollectiveOp::alltoall: return others;
    default: return 1;
  }
}

std::span<const Algorithm> algorithms() {
  static constexpr std::array<Algorithm, 2> table = {{
      {"ring", ring_supports, add_ring_transfers},
      {"direct", direct_supports, add_direct_transfers},
  }};
  return table;
}

Collective default_collective(CollectiveOp op, std::uint32_t repeats) {
  const auto table = algorithms();
  const auto first = std::ranges::find_if(table, [op](const Algorithm& row) { return row.supports(op); });
  return {op, static_cast<std::uint8_t>(first - table.begin()), static_cast<std::uint16_t>(repeats)};
}

}  // namespace closim
