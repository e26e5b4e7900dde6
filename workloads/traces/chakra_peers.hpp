// Finds the peers of sends and receives, which PyTorch's converter leaves out of their attributes.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "workloads/traces/chakra_file.hpp"
#include "workloads/traces/trace.hpp"

namespace closim::inline traces {

// The user's file of peers, by rank and node.
using ListedPeers = std::map<std::pair<std::uint64_t, std::uint64_t>, std::int64_t>;

ListedPeers read_peer_file(const NamedFile& file, std::uint32_t ranks);

// The peers that PyTorch recorded with one rank's calls, each as a rank within the call's process group.
// Source: ProcessGroupNCCL.cpp and ParamCommsUtils.hpp in github.com/pytorch/pytorch.
class RecordedPeers {
 public:
  // A node takes the peer of the call that launched it, which comes earlier in the file.
  void add(const chakra::Node& node);
  [[nodiscard]] std::optional<std::uint64_t> of(const chakra::Node& node) const;

 private:
  std::unordered_map<std::uint64_t, std::uint64_t> by_node_;
};

}  // namespace closim::inline traces
