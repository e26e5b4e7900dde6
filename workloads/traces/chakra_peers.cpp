// Finds the peers of sends and receives, which PyTorch's converter leaves out of their attributes.

#include "base/csv.hpp"
#include "base/line_scanner.hpp"
#include "base/parse_units.hpp"
#include "workloads/traces/chakra_inputs.hpp"

namespace closim::inline traces {
namespace {

// The inputs of record_param_comms have the peer before the call's name: "..., 1, 'send', [], ...".
std::optional<std::uint64_t> peer_in_inputs(std::string_view values) {
  const std::size_t call = std::min(values.find(", 'send',"), values.find(", 'recv',"));
  if (call == std::string_view::npos) return std::nullopt;
  const std::string_view before = values.substr(0, call);
  LineScanner in(before.substr(before.find_last_of(" [") + 1), {});
  return in.next_line() ? in.take_number() : std::nullopt;
}

// "nccl:send 0->1" or "nccl:recv 1<-0".
std::optional<std::uint64_t> peer_in_name(std::string_view name) {
  if (!name.starts_with("nccl:")) return std::nullopt;
  LineScanner in(name, {});
  return in.next_line() && (in.skip_past("->") || in.skip_past("<-")) ? in.take_number() : std::nullopt;
}

}  // namespace

ListedPeers read_peer_file(const NamedFile& file, std::uint32_t ranks) {
  ListedPeers peers;
  if (file.path.empty()) return peers;
  const std::string text = read_text_file(file.path, file.named_at);
  CsvReader csv(text, file.path.string(), {"rank", "node", "peer"}, {});
  const auto rank_in = [&](std::size_t column) {
    const std::uint64_t rank = parse_count(csv.cell(column), csv.where(column));
    if (rank >= ranks)
      throw InputError(csv.where(column),
                       fmt::format("the trace has no rank {}; give one from 0 to {}", rank, ranks - 1));
    return rank;
  };
  csv.for_each_row([&] {
    const std::uint64_t rank = rank_in(0);
    if (!peers.try_emplace({rank, parse_count(csv.cell(1), csv.where(1))}, rank_in(2)).second)
      throw InputError(csv.where(1), "this node has a peer already; remove one of the two rows");
  });
  return peers;
}

void record_peer(const chakra::Node& node, RecordedPeers& peers) {
  std::optional<std::uint64_t> peer = peer_in_inputs(node.inputs().values());
  if (!peer) peer = peer_in_name(node.name());
  if (peer) {
    peers[node.id()] = *peer;
    return;
  }
  const auto& callers = node.control_dependencies();
  const auto caller = std::ranges::find_if(callers, [&](std::uint64_t id) { return peers.contains(id); });
  if (caller != callers.end()) peers.emplace(node.id(), std::uint64_t{peers.at(*caller)});
}

}  // namespace closim::inline traces
