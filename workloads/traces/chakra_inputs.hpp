// What the Chakra reader takes in: each rank's nodes, the process groups, and the peers of messages.
#pragma once

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "chakra.pb.h"
#include "workloads/traces/trace.hpp"

namespace closim::inline traces {

// chakra_file.cpp
// The value of a numeric attribute, whichever type it was written in.
std::optional<std::int64_t> number_of(const chakra::Node& node, std::string_view attribute);
// The name of the node's process group, or an empty text.
std::string group_of(const chakra::Node& node);

class ChakraFile : google::protobuf::io::CopyingInputStream {
 public:
  ChakraFile(const std::filesystem::path& path, const Location& named_at, std::uint32_t rank);

  // Returns false at the end. Throws an InputError if the file is empty, damaged or cut short.
  bool next_node(chakra::Node& node);

 private:
  int Read(void* buffer, int size) override;
  bool next_message();
  [[noreturn]] void fail(std::string_view problem) const;

  ByteStream bytes_;
  google::protobuf::io::CopyingInputStreamAdaptor stream_{this};
  std::uint32_t rank_;
  std::string message_;
  std::optional<std::uint64_t> last_id_;
};

// chakra_sources.cpp
// By rank. They are named PREFIX.RANK.et or PREFIX_RANK.et, and may be compressed.
std::vector<std::filesystem::path> find_chakra_files(const TraceRequest& request);

// By name. A group with no members stands for all ranks.
using ProcessGroups = std::map<std::string, std::vector<TpGroupId>>;
ProcessGroups read_group_file(const TraceRequest& request);

// How many ranks the run had, by a `process_group:init` node, or 0 if that does not say.
std::uint32_t declared_world(std::string_view input_values);

// Adds the groups that a `process_group:init` node lists, unless they are known. Returns false if it lists
// none.
bool add_declared_groups(std::string_view input_values, ProcessGroups& groups);

// chakra_peers.cpp
// The user's file of peers, by rank and node.
using ListedPeers = std::map<std::pair<std::uint64_t, std::uint64_t>, std::int64_t>;
ListedPeers read_peer_file(const NamedFile& file, std::uint32_t ranks);

// The peers that PyTorch recorded with one rank's calls, by node, each as a rank within the call's process
// group. Source: ProcessGroupNCCL.cpp and ParamCommsUtils.hpp in github.com/pytorch/pytorch.
using RecordedPeers = std::unordered_map<std::uint64_t, std::uint64_t>;
// A node takes the peer of the call that launched it, which comes earlier in the file.
void record_peer(const chakra::Node& node, RecordedPeers& peers);

}  // namespace closim::inline traces
