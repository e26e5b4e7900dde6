// Reads MLCommons Chakra execution traces: a graph of computes, messages and collectives for each rank.
// Source: astra-sim/workload/Workload.cc in github.com/astra-sim/astra-sim.

#include "base/format.hpp"
#include "workloads/traces/chakra_inputs.hpp"
#include "workloads/traces/trace_builder.hpp"

namespace closim::inline traces {
namespace {

// Indexed by comm_type. The last is a barrier, which runs as an all-reduce of no bytes.
constexpr std::array chakra_collectives = {CollectiveOp::allreduce,     CollectiveOp::reduce,
                                           CollectiveOp::allgather,     CollectiveOp::gather,
                                           CollectiveOp::scatter,       CollectiveOp::broadcast,
                                           CollectiveOp::alltoall,      CollectiveOp::reducescatter,
                                           CollectiveOp::reducescatter, CollectiveOp::allreduce};
constexpr double largest_buffer = 0x1p53;
constexpr std::size_t most_streams = 65'000;

bool declares_groups(const chakra::Node& node) {
  return node.name().find("process_group:init") != std::string::npos;
}

class ChakraReader {
 public:
  explicit ChakraReader(const TraceRequest& request)
      : request_(request),
        files_(find_chakra_files(request)),
        ranks_(count_ranks()),
        builder_(ranks_),
        groups_(read_group_file(request)),
        listed_peers_(read_peer_file(request.peers, ranks_)) {}

  Trace read() && {
    for (rank_ = 0; rank_ < files_.size(); ++rank_) read_rank();
    builder_.repeat_first_ranks(size32(files_));
    if (files_.size() < ranks_ && !request_.ranks)
      warn("trace-ranks-repeated",
           fmt::format("The trace was recorded on {}, and has files for {}. The other ranks repeat those.",
                       format_count(ranks_, "rank"), format_count(files_.size())));
    if (ranks_ == 1 && !builder_.counts.collectives.empty())
      warn("trace-of-one-rank",
           "The trace has one rank, so its collectives move nothing. Set 'ranks' to run it on that many.");
    if (untimed_ > 0)
      warn(
          "untimed-computes",
          fmt::format(
              "Work on the host or in remote memory has no duration in {} of the trace, so it takes no time.",
              format_count(untimed_, "node")));
    Trace trace = std::move(builder_).finish();
    trace.files = files_;
    trace.files.push_back(request_.groups.path);
    trace.files.push_back(request_.peers.path);
    return trace;
  }

 private:
  struct Dependency {
    std::uint32_t node;
    std::uint64_t on;  // the id of the node that it waits for
  };

  // PyTorch records its groups among the first nodes.
  [[nodiscard]] std::uint32_t recorded_ranks() const {
    constexpr int most_searched = 1000;
    ChakraFile file(files_.front(), request_.path_at, 0);
    chakra::Node node;
    for (int index = 0; index < most_searched && file.next_node(node); ++index) {
      if (declares_groups(node)) return declared_world(node.inputs().values());
    }
    return 0;
  }

  [[nodiscard]] std::uint32_t count_ranks() const {
    const std::uint32_t ranks = std::max(size32(files_), request_.ranks ? *request_.ranks : recorded_ranks());
    if (ranks > files_.size() && ranks > request_.offered)
      throw InputError(
          request_.ranks_at,
          fmt::format("the job needs {}, and only {} are free; enlarge the fabric, or set 'ranks'",
                      format_count(ranks, "GPU"), format_count(request_.offered)));
    return ranks;
  }

  void warn(std::string_view code, std::string text) const {
    request_.warnings.add(code, std::move(text), request_.path_at);
  }

  template <class... Args>
  [[noreturn]] void fail(std::uint64_t id, fmt::format_string<Args...> format, Args&&... args) const {
    const std::string problem = fmt::format(format, std::forward<Args>(args)...);
    throw InputError({files_[rank_].string()}, fmt::format("rank {}, node {}: {}", rank_, id, problem));
  }

  [[nodiscard]] Bytes size_of(const chakra::Node& node, std::size_t pieces = 1) const {
    const std::int64_t size = number_of(node, "comm_size").value_or(-1);
    if (size < 0 || static_cast<double>(size) * static_cast<double>(pieces) > largest_buffer)
      fail(node.id(), "it has no usable comm_size; convert the trace again");
    return Bytes{size} * static_cast<std::int64_t>(pieces);
  }

  const std::vector<TpGroupId>& members_of(const chakra::Node& node) {
    const std::string group = group_of(node);
    if (!groups_.contains(group) && !group.empty() && group != "0")
      fail(node.id(),
           "process group {} is not defined; list its ranks in a JSON file, and name that under 'groups'",
           quote(group));
    std::vector<TpGroupId>& members = groups_[group];
    for (std::uint32_t rank = 0, missing = members.empty() ? ranks_ : 0; rank < missing; ++rank)
      members.emplace_back(rank);
    if (members.back().value >= ranks_)
      fail(node.id(), "process group {} includes rank {}, which has no file; add the other ranks' files",
           quote(group), members.back().value);
    if (!std::ranges::binary_search(members, TpGroupId{rank_}))
      fail(node.id(), "this rank is not in process group {}; correct the group", quote(group));
    if (files_.size() < ranks_ && members.size() < ranks_)
      fail(node.id(),
           "one file cannot stand for ranks in different process groups; add the other ranks' files");
    return members;
  }

  Op read_collective(const chakra::Node& node) {
    const auto type = static_cast<std::uint64_t>(number_of(node, "comm_type").value_or(-1));
    if (type >= chakra_collectives.size())
      fail(node.id(), "it has no known comm_type; convert the trace again");
    const std::vector<TpGroupId>& members = members_of(node);
    const auto [grouping, is_new] = groupings_.try_emplace(group_of(node));
    if (is_new) grouping->second = builder_.group(members);
    Op op{.kind = OpKind::collective,
          .purpose = Purpose::collective,
          .collective = {chakra_collectives.at(type)},
          .grouping = grouping->second};
    // The size is that of a rank's input, which for a gather is one piece of the buffer.
    const bool gathers =
        op.collective.op == CollectiveOp::allgather || op.collective.op == CollectiveOp::gather;
    const bool barrier = type + 1 == chakra_collectives.size();
    if (!barrier) op.size = size_of(node, gathers ? members.size() : 1);
    builder_.counts.collectives[op.collective.op].add(barrier ? Bytes{} : size_of(node));
    return op;
  }

  std::int64_t peer_of(const chakra::Node& node) {
    if (const auto listed = listed_peers_.find({rank_, node.id()}); listed != listed_peers_.end())
      return listed->second;
    if (const auto named = number_of(node, node.type() == chakra::Node::SEND ? "comm_dst" : "comm_src"))
      return *named;
    const std::vector<TpGroupId>& members = members_of(node);
    if (members.size() == 2) return members[members[0].value == rank_ ? 1 : 0].value;
    if (files_.size() == 1) fail(node.id(), "its peer has no file; add the other ranks' files");
    const auto recorded = recorded_peers_.find(node.id());
    if (recorded != recorded_peers_.end() && recorded->second < members.size())
      return members[recorded->second].value;
    fail(node.id(),
         "it names no peer in comm_dst or comm_src, and its process group has {}; write a CSV file with the "
         "header rank,node,peer and a row such as {},{},PEER for each such node, and name it under 'peers'",
         format_count(members.size(), "rank"), rank_, node.id());
  }

  Op read_message(const chakra::Node& node) {
    const bool sends = node.type() == chakra::Node::SEND;
    const std::int64_t peer = peer_of(node);
    if (files_.size() > 1 && files_.size() < ranks_)
      fail(node.id(), "a rank that sends or receives cannot stand for others; add the files of all {} ranks",
           ranks_);
    if (peer < 0 || peer >= std::ssize(files_))
      fail(node.id(), "its peer, rank {}, has no file; add the other ranks' files", peer);
    return {.kind = sends ? OpKind::send : OpKind::receive,
            .purpose = Purpose::traffic,
            .peer = peer_offset(rank_, static_cast<std::uint32_t>(peer)),
            .tag = builder_.tag(static_cast<std::uint64_t>(number_of(node, "comm_tag").value_or(0))),
            .size = size_of(node)};
  }

  [[nodiscard]] ComputeWork work_of(const chakra::Node& node) const {
    const ComputeWork work{static_cast<double>(number_of(node, "num_ops").value_or(0)),
                           static_cast<double>(number_of(node, "tensor_size").value_or(0))};
    if (work.operations < 0 || work.bytes < 0)
      fail(node.id(), "it has no usable num_ops or tensor_size; convert the trace again");
    return work;
  }

  // A recorded duration counts before the work.
  RankGraph::Node read_compute(const chakra::Node& node, bool on_host) {
    const bool computes = node.type() == chakra::Node::COMPUTE;
    if (computes) ++builder_.counts.computes;
    const Time duration = Time::from_seconds(static_cast<double>(node.microseconds()) / 1e6);
    if (duration > Time::horizon())
      fail(node.id(), "it lasts longer than the 23 days that a run can; give its duration in microseconds");
    const ComputeWork work = duration == Time{} ? work_of(node) : ComputeWork{};
    if (duration == Time{} && (work.empty() || on_host || !computes)) {
      if (!work.empty()) ++untimed_;
      return {};
    }
    const std::int64_t number = number_of(node, on_host ? "tid" : "stream").value_or(0);
    const std::size_t stream = streams_.try_emplace({on_host, number}, streams_.size()).first->second;
    return {.op = {.stream = static_cast<std::uint16_t>(1 + stream % most_streams), .duration = duration},
            .work = work};
  }

  // A communication node that runs on the CPU and has no size only launches the GPU's, so it is a compute.
  RankGraph::Node read_node(const chakra::Node& node) {
    const bool on_host = number_of(node, "is_cpu_op").value_or(0) != 0;
    if (on_host) ++builder_.counts.host_nodes;
    if (node.type() > chakra::Node::COLLECTIVE)
      fail(node.id(), "node type {} is unknown; check that this is a Chakra .et file", node.type());
    const bool only_launches = on_host && !number_of(node, "comm_size");
    if (!only_launches && node.type() == chakra::Node::COLLECTIVE) return {read_collective(node)};
    if (!only_launches && node.type() >= chakra::Node::SEND) return {read_message(node)};
    return read_compute(node, on_host);
  }

  void read_rank() {
    ChakraFile file(files_[rank_], request_.path_at, rank_);
    RankGraph graph{files_[rank_].string()};
    std::unordered_map<std::uint64_t, std::uint32_t> index_of;
    std::vector<std::uint64_t> ids;
    std::vector<Dependency> data;
    std::vector<Dependency> control;
    streams_.clear();
    recorded_peers_ = {};
    for (chakra::Node node; file.next_node(node);) {
      const std::uint32_t index = size32(ids);
      ids.push_back(node.id());
      if (!index_of.try_emplace(node.id(), index).second)
        fail(node.id(), "two nodes have this id; convert the trace again");
      ++builder_.counts.nodes;
      if (builder_.counts.nodes > most_trace_nodes)
        fail(node.id(), "the trace has over {} nodes; replay a part of it", format_count(most_trace_nodes));
      if (declares_groups(node) && !add_declared_groups(node.inputs().values(), groups_) &&
          request_.groups.path.empty() && rank_ == 0) {
        warn("unread-groups", "The trace's own list of process groups could not be read.");
      }
      record_peer(node, recorded_peers_);
      graph.nodes.push_back(read_node(node));
      graph.nodes.back().op.name = builder_.name(fmt::format("node {} {}", node.id(), quote(node.name())));
      for (const std::uint64_t id : node.data_dependencies()) data.push_back({index, id});
      for (const std::uint64_t id : node.control_dependencies()) control.push_back({index, id});
    }
    // PyTorch's control dependencies are its call tree, and form cycles with the data dependencies. So they
    // count only in older traces, which have no others.
    for (const Dependency& dependency : data.empty() ? control : data) {
      const auto earlier = index_of.find(dependency.on);
      if (earlier == index_of.end())
        fail(ids[dependency.node],
             "it waits for node {}, which is not there, so the file may be cut short; copy it again",
             dependency.on);
      graph.waits.emplace_back(dependency.node, earlier->second);
    }
    builder_.counts.dependencies += graph.waits.size();
    builder_.add_rank(rank_, graph);
  }

  const TraceRequest& request_;
  std::vector<std::filesystem::path> files_;
  std::uint32_t ranks_;
  TraceBuilder builder_;
  ProcessGroups groups_;
  ListedPeers listed_peers_;
  RecordedPeers recorded_peers_;  // of the rank
  std::map<std::string, std::uint32_t> groupings_;
  std::uint32_t rank_ = 0;
  std::map<std::pair<bool, std::int64_t>, std::size_t> streams_;  // the rank's host threads and GPU streams
  std::uint64_t untimed_ = 0;
};

}  // namespace

Trace read_chakra(const TraceRequest& request) { return ChakraReader(request).read(); }

}  // namespace closim::inline traces
