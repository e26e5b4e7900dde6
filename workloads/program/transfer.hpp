// What programs ask an engine to move.
#pragma once

#include "topology/fabric/fabric.hpp"

namespace closim::inline program {

// Which NIC of its host an edge leaves by.
enum class Exit : std::uint8_t {
  own_nic,  // its source's, if that is in the destination's plane
  pxn,      // with network.pxn, the one on the destination's rail, as NCCL's sends do
  on_rail,  // the one of the destination's number, even with PXN off
};

// Within a transfer, a GPU holds data at numbered stages. An edge passes a slice on once every edge that
// enters its source at the stage it leaves has delivered that slice.
struct Edge {
  TerminalId source;
  TerminalId destination;
  Bytes bytes;
  std::uint16_t channel = 0;  // edges between two GPUs share their queue pairs only if this is the same
  Exit exit = Exit::own_nic;
  std::uint8_t leaves = 0;
  std::uint8_t enters = 0;
  std::uint8_t channels = 1;  // NCCL's, on each NIC: they share its bytes, and each has its own queue pairs
  MeshPeers mesh_peers = 0;   // in a mesh: its bytes spread over the links to all of these
};

enum class Shape : std::uint8_t {
  message,
  ring,       // every edge starts at once, and sends each step when the step before has come in
  tree,       // slices flow from the edges that nothing feeds; a chain is one too
  multicast,  // a tree whose edges between hosts follow the subnet manager's tree, and share its links
  reduction,  // the same over a tree of aggregating switches
};

constexpr bool runs_in_switches(Shape shape) {
  return shape == Shape::multicast || shape == Shape::reduction;
}

// Edges that move together, at the pace of the slowest.
struct Transfer {
  std::uint32_t first_edge = 0;
  std::uint32_t edge_count = 1;
  Shape shape = Shape::message;
  std::uint32_t steps = 1;  // the edges that data crosses one after another, each at the cost of its latency
  std::uint32_t crossings = 0;  // of a tree's steps, those between NVLink domains
  std::uint32_t slices = 1;     // of a tree's edge, or of a ring's step
  // The share of its sending time that it takes on top: above 0 while a pipeline fills, and below 0 where
  // sending hides latency.
  float fill = 0;
  // Its sending time in seconds, if only the hosts' links hold it back; 0 where that is not known. NCCL
  // moves a slice over every hop at that pace, since a channel is one thread block with its share of the
  // rate.
  float sending_alone = 0;
  // If not, each edge sends as fast as it can, and `sending_alone` and `fill` are those of the largest.
  bool paced = true;

  // That each edge is cut into, for one call.
  [[nodiscard]] std::uint64_t messages() const {
    return std::uint64_t{slices} * (shape == Shape::ring ? steps : 1);
  }
};

// What the library that sends the data adds to the transport's costs.
struct LibraryCosts {
  std::optional<Time> nvlink_hop = {};  // in place of the transport's
  Time network_hop = {};                // the least that a message spends in software
  double expansion = 1;                 // bytes sent for each byte of data
  // How much longer a host's own links stay busy than their bytes need.
  double nic_load = 1;
  double nvlink_load = 1;
  std::uint32_t repeats = 1;  // back-to-back calls that run as one
  // The most bytes a second that each of an edge's channels moves over the fabric. 0 is no limit.
  double channel_rate = 0;
  // The most bytes that each of an edge's channels has in flight, on all of the GPU's NICs. 0 is no limit.
  double channel_window = 0;
  // The least that a byte takes over the fabric, where threads of the CPU serve the sockets.
  double socket_seconds_per_byte = 0;

  [[nodiscard]] double load_on(const Fabric& fabric, LinkId link) const {
    return !fabric.is_host_link(link) ? 1 : fabric.is_nvlink(link) ? nvlink_load : nic_load;
  }
  [[nodiscard]] Bytes expanded(Bytes bytes) const {
    return expansion == 1 ? bytes : Bytes{static_cast<std::int64_t>(bytes.real() * expansion)};
  }
  [[nodiscard]] double window_of(const Edge& edge) const {
    return channel_window > 0 ? channel_window * edge.channels : std::numeric_limits<double>::infinity();
  }
  // The least that the library needs for an edge. Its first window goes at once, and each other waits a round
  // trip.
  [[nodiscard]] double seconds_per_byte(const Edge& edge, Time round_trip) const {
    double least = socket_seconds_per_byte;
    if (channel_rate > 0) least = std::max(least, 1 / (channel_rate * edge.channels));
    const double window = window_of(edge);
    const double bytes = edge.bytes.real() * expansion;
    if (bytes > window) least = std::max(least, (1 / window - 1 / bytes) * round_trip.seconds());
    return least;
  }
};

// The channels over which a GPU sends to one peer. The default is a plain message.
struct PeerChannels {
  static constexpr std::int64_t chunk = 128L * 1024;

  std::uint32_t least = 1;
  std::uint32_t most = 1;
  std::uint32_t nics = 1;  // of the GPU, which they are spread over
  double rate = 0;         // for LibraryCosts::channel_rate

  // A message starts with one channel for each half chunk, and doubles them until each has at most a chunk.
  [[nodiscard]] std::uint8_t on_each_nic(Bytes size) const {
    std::int64_t count = std::clamp<std::int64_t>(divide_up(size.value, chunk / 2), 1, least);
    while (count < most && size.value > count * chunk) count = std::min<std::int64_t>(2 * count, most);
    return static_cast<std::uint8_t>(divide_up<std::int64_t>(count, nics));
  }
};

// Names a phase that starts again and again, within one partition of a pass.
using PhaseId = Id<struct PhaseTag>;

// Transfers that start together.
struct Phase {
  std::span<const Edge> edges;  // of the whole list
  std::span<const Transfer> transfers;
  LibraryCosts library;
  PhaseId id = {};  // invalid unless it repeats

  [[nodiscard]] std::span<const Edge> edges_of(const Transfer& transfer) const {
    return edges.subspan(transfer.first_edge, transfer.edge_count);
  }
};

// Phases, each of which starts when the one before has ended.
class TransferList {
 public:
  std::vector<Edge> edges;
  Time launch;  // before the first phase

  void clear() {
    edges.clear();
    transfers_.clear();
    phases_.clear();
    launch = {};
  }
  // Makes a transfer of the edges that were added since the last one, if there are any.
  void close_transfer(Transfer transfer, std::uint8_t channels = 1) {
    transfer.first_edge =
        transfers_.empty() ? 0 : transfers_.back().first_edge + transfers_.back().edge_count;
    transfer.edge_count = size32(edges) - transfer.first_edge;
    for (std::size_t i = transfer.first_edge; channels > 1 && i < edges.size(); ++i)
      edges[i].channels = channels;
    if (transfer.edge_count > 0) transfers_.push_back(transfer);
  }
  void add_message(TerminalId source, TerminalId destination, Bytes bytes, std::uint8_t channels = 1) {
    transfers_.push_back({size32(edges)});
    edges.push_back({.source = source, .destination = destination, .bytes = bytes, .channels = channels});
  }
  // Makes its messages NCCL's, which may hop to the destination's rail.
  void allow_pxn() {
    for (Edge& edge : edges) edge.exit = std::max(edge.exit, Exit::pxn);
  }
  // Makes a phase of the transfers that were added since the last one, if there are any.
  void close_phase(const LibraryCosts& library = {}) {
    if (first_open() < transfers_.size()) phases_.push_back({first_open(), size32(transfers_), library});
  }
  // The phase that close_phase() would make.
  [[nodiscard]] Phase open_phase(const LibraryCosts& library) const {
    return {edges, std::span(transfers_).subspan(first_open()), library};
  }

  [[nodiscard]] std::span<Transfer> transfers_of(std::uint32_t phase) {
    return std::span(transfers_).subspan(phases_[phase].first, phases_[phase].last - phases_[phase].first);
  }

  [[nodiscard]] std::uint32_t phase_count() const { return size32(phases_); }
  [[nodiscard]] Phase phase(std::uint32_t index) const {
    const Extent& extent = phases_[index];
    return {edges, std::span(transfers_).subspan(extent.first, extent.last - extent.first), extent.library};
  }

 private:
  struct Extent {
    std::uint32_t first;
    std::uint32_t last;
    LibraryCosts library;
  };

  [[nodiscard]] std::uint32_t first_open() const { return phases_.empty() ? 0 : phases_.back().last; }

  std::vector<Transfer> transfers_;
  std::vector<Extent> phases_;
};

}  // namespace closim::inline program
