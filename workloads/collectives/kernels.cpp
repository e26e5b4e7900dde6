#include "workloads/collectives/kernels.hpp"

namespace closim::inline collectives {
namespace {

// LL sends a flag with every 4 bytes, and LL128 one with every 120.
constexpr ByProtocol expansions = {2, 128.0 / 120, 1};

// A channel's buffer, as a share of Simple's (src/init.cc). Sends have eight chunks of 128 KiB.
constexpr ByProtocol buffer_shares = {1.0 / 8, 75.0 / 64, 1};
constexpr double send_buffer_share = 1.0 / 4;

// NCCL's buffer of 4 MiB has 8 slots, and a ring sends each step as two slices.
constexpr std::int64_t largest_slice = 512 * 1024;
constexpr std::int64_t smallest_slice = 4096;
constexpr std::int64_t slices_per_step = 2;

double nvlink_efficiency(const GpuSpec& gpu, Kernel kernel) {
  switch (kernel) {
    case Kernel::mixed_ring: return gpu.relay_efficiency;
    case Kernel::tree: return gpu.tree_efficiency;
    case Kernel::point_to_point: return gpu.p2p_efficiency;
    default: return 1;
  }
}

double nic_efficiency(const GpuSpec& gpu, Kernel kernel) {
  return kernel == Kernel::point_to_point ? gpu.p2p_efficiency
                                          : gpu.nic_efficiency * (kernel == Kernel::pat ? pat_efficiency : 1);
}

double nvlink_latency_scale(const GpuSpec& gpu, Kernel kernel) {
  switch (kernel) {
    case Kernel::mixed_ring: return gpu.relay_latency_scale;
    case Kernel::switched: return gpu.nvls_latency_scale;
    default: return gpu.latency_scale;
  }
}

const Latencies& latencies_of(Kernel kernel) {
  switch (kernel) {
    case Kernel::switched: return switched_latencies;
    case Kernel::tree: return tree_latencies;
    case Kernel::pat: return pat_latencies;
    default: return ring_latencies;
  }
}

bool costs_nothing(const CollectiveSetting& setting, NcclProtocol protocol) {
  return setting.costs.ideal || protocol >= NcclProtocol::none;
}

std::size_t column_of(Kernel kernel, NcclProtocol protocol) {
  return static_cast<std::size_t>(kernel == Kernel::switched ? NcclProtocol::simple : protocol);
}

Time time_of(double microseconds) { return Time::from_seconds(microseconds / 1e6); }

Time launch_time(const CollectiveCall& call, Kernel kernel) {
  const double microseconds = latencies_of(kernel).launch.at(column_of(kernel, call.collective.protocol)) +
                              (kernel == Kernel::pat ? pat_rank_microseconds * size32(call.members) : 0);
  return time_of(microseconds) * call.collective.repeats;
}

// NCCL over TCP. Each GPU of a communicator has one proxy thread, which sends and receives on all of its
// sockets (src/proxy.cc and src/transport/net_socket.cc). network.queue_pairs gives it more, as
// NCCL_SOCKET_NTHREADS does.
// This is the pace at which the phase's largest edge ends when its busiest GPU's threads do. 0 over RDMA.
double socket_seconds_per_byte(const CollectiveCall& call, const Phase& phase) {
  const MessageCosts& costs = call.setting.costs;
  if (!costs.limits.uses_sockets()) return 0;
  std::map<GpuId, double> seconds;
  double busiest = 0;
  double largest = 1;
  for (const Transfer& transfer : phase.transfers) {
    for (const Edge& edge : phase.edges_of(transfer)) {
      if (call.fabric.gpus()[edge.source].domain == call.fabric.gpus()[edge.destination].domain) continue;
      const double bytes = phase.library.expanded(edge.bytes).real();
      const double writes = static_cast<double>(transfer.messages()) * edge.channels * costs.queue_pairs;
      for (const GpuId end : {edge.source, edge.destination}) {
        seconds[end] += writes * costs.limits.core_seconds(bytes / writes);
        busiest = std::max(busiest, seconds[end]);
      }
      largest = std::max(largest, bytes);
    }
  }
  return busiest / costs.queue_pairs / largest;
}

// On transport ideal, and for plain messages, there are none.
LibraryCosts kernel_costs(const CollectiveSetting& setting, Kernel kernel, NcclProtocol protocol) {
  if (costs_nothing(setting, protocol)) return {};
  const GpuSpec& gpu = setting.gpu;
  const std::size_t column = column_of(kernel, protocol);
  const Latencies& table = latencies_of(kernel);
  const double buffer_share = kernel == Kernel::point_to_point ? send_buffer_share : buffer_shares.at(column);
  return {.nvlink_hop = time_of(table.nvlink_hop.at(column) * nvlink_latency_scale(gpu, kernel)),
          .network_hop = time_of(table.network_hop.at(column) *
                                 (kernel == Kernel::switched ? gpu.nvls_latency_scale : 1)),
          .expansion = expansions.at(column),
          .nic_load = 1 / nic_efficiency(gpu, kernel),
          .nvlink_load = 1 / nvlink_efficiency(gpu, kernel),
          .channel_window = setting.costs.nccl_buffer.real() * buffer_share * setting.nics_per_gpu};
}

}  // namespace

LibraryCosts send_kernel_costs(const CollectiveSetting& setting) {
  LibraryCosts costs = kernel_costs(setting, Kernel::point_to_point, NcclProtocol::simple);
  const double packet = setting.costs.limits.payload.real();
  costs.socket_seconds_per_byte =
      setting.costs.limits.core_seconds(packet) / packet / setting.costs.queue_pairs;
  return costs;
}

void close_phase(const CollectiveCall& call, Kernel kernel, TransferList& list, double nvlink_load,
                 double channel_rate) {
  LibraryCosts costs = kernel_costs(call.setting, kernel, call.collective.protocol);
  costs.repeats = call.collective.repeats;
  if (!costs_nothing(call.setting, call.collective.protocol)) {
    if (list.phase_count() == 0) list.launch = launch_time(call, kernel);
    costs.nvlink_load *= nvlink_load;
    costs.channel_rate = channel_rate;
    costs.socket_seconds_per_byte = socket_seconds_per_byte(call, list.open_phase(costs));
  }
  list.close_phase(costs);
}

// While one slice of a step waits out its latency, the other is sent. After the last step, it follows.
Transfer ring_transfer(const CollectiveCall& call, std::uint32_t steps, Bytes bytes) {
  CLOSIM_ASSERT(steps > 0);
  const std::int64_t slices =
      call.setting.costs.ideal
          ? 1
          : std::clamp<std::int64_t>(bytes.value / steps / smallest_slice, 1, slices_per_step);
  return {.shape = Shape::ring,
          .steps = steps,
          .slices = static_cast<std::uint32_t>(slices),
          .fill = static_cast<float>(steps + slices - 1) / static_cast<float>(steps * slices) - 1};
}

// Each step after the first starts one slice later. Slices shrink until there are as many as steps.
Transfer tree_transfer(const CollectiveCall& call, std::uint32_t steps, std::uint32_t crossings, Bytes bytes,
                       Shape shape) {
  const std::int64_t slices = std::clamp<std::int64_t>(
      std::max(bytes.value / largest_slice, std::min<std::int64_t>(steps, bytes.value / smallest_slice)), 1,
      1 << 30);
  return {.shape = shape,
          .steps = steps,
          .crossings = crossings,
          .slices = static_cast<std::uint32_t>(slices),
          .fill = call.setting.costs.ideal || steps < 2
                      ? 0
                      : static_cast<float>(steps - 1) / static_cast<float>(slices)};
}

}  // namespace closim::inline collectives
