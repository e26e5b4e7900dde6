// What NCCL's kernels and protocols cost. docs/collectives.md gives the model and its sources.
#pragma once

#include <cstdint>

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

enum class Kernel : std::uint8_t {
  ring,        // within an NVLink domain, or with one member in each
  mixed_ring,  // over both NVLink and the fabric
  tree,
  pat,
  point_to_point,
  switched,  // NVLink's or the fabric's switches do the reducing or copying
};

// On transport ideal, and for plain messages, there are none.
LibraryCosts kernel_costs(const CollectiveSetting& setting, Kernel kernel, NcclProtocol protocol);

// Makes a phase of the transfers added since the last one. The first phase also sets the launch time.
void close_phase(const CollectiveCall& call, Kernel kernel, TransferList& list, double nvlink_load = 1,
                 double channel_rate = 0);

// The transfer of a ring whose edges each carry `bytes`.
Transfer ring_transfer(const CollectiveCall& call, std::uint32_t steps, Bytes bytes);

// The transfer of a tree or chain that passes `bytes` along in slices.
Transfer tree_transfer(const CollectiveCall& call, std::uint32_t steps, std::uint32_t crossings, Bytes bytes,
                       Shape shape = Shape::tree);

}  // namespace closim::inline collectives
