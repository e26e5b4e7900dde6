// The all-to-alls that dispatch tokens to their experts, and that combine the results on the way back. The
// call's size is one copy of a rank's tokens, and the setting's routing says where they go.
//
// One flow stands for all of a rank's peers in an NVLink domain, so 64 ranks in hosts of 8 make 512 flows and
// not 4,032. It has the queue pairs of all those peers, so ECMP spreads it as it would spread them.

#include "workloads/collectives/channels.hpp"
#include "workloads/collectives/planners.hpp"

namespace closim::inline collectives {
namespace {

// DeepEP's kernels take 20 multiprocessors by default. Each two are a channel, with a queue pair to each
// peer.
constexpr std::uint32_t deepep_channels = 10;

// A flow that stands for more queue pairs than this is hashed as this many.
constexpr std::size_t most_channels_in_flow = 32;

// Counts the copies of a rank's tokens that other ranks get, and makes messages of them.
class TokenCopies {
 public:
  TokenCopies(const CollectiveCall& call, TransferList& list) : call_(call), list_(list) {
    for (std::size_t rank = 0; rank < routing().shares.size(); ++rank)
      shares_[call.members[rank].value] = routing().shares[rank];
  }

  [[nodiscard]] double for_each_expert(GpuId receiver) const { return routing().top_k * share(receiver); }
  // If the receivers get one copy between them.
  double for_any_of(std::span<const GpuId> receivers) {
    double sum = 0;
    for (const GpuId receiver : receivers) sum += share(receiver);
    if (sum != last_share_ || receivers.size() != last_count_)
      last_reach_ = routing().reach(sum, size32(receivers), size32(call_.members));
    last_share_ = sum;
    last_count_ = receivers.size();
    return last_reach_;
  }

  [[nodiscard]] Bytes bytes(double copies) const { return Bytes{std::llround(call_.size.real() * copies)}; }
  void send(GpuId source, GpuId destination, double copies, std::size_t channels = 1) {
    if (call_.collective.returning) std::swap(source, destination);
    list_.add_message(source, destination, bytes(copies),
                      static_cast<std::uint8_t>(std::min(channels, most_channels_in_flow)));
  }
  // All that a member gets from its neighbors is one message from one of them, which loads NVLink alike.
  void send_over_nvlink(std::span<const GpuId> domain, std::size_t receiver, double copies) {
    if (domain.size() > 1) send(domain[(receiver + 1) % domain.size()], domain[receiver], copies);
  }

 private:
  // A plain all-to-all ignores the job's routing.
  [[nodiscard]] const TokenRouting& routing() const {
    static const TokenRouting even;
    return call_.collective.op == CollectiveOp::alltoallv ? call_.setting.routing : even;
  }
  [[nodiscard]] double share(GpuId member) const {
    return shares_.empty() ? 1.0 / size32(call_.members) : shares_.at(member.value);
  }

  const CollectiveCall& call_;
  TransferList& list_;
  std::unordered_map<std::uint32_t, double> shares_;  // by GPU; empty if they are equal
  double last_share_ = 0;
  std::size_t last_count_ = 0;
  double last_reach_ = 0;
};

// Deals the pairs of a sender and a receiver to as few flows as load every NIC as the pairs would. The
// receivers are turned by `turn` places, so that flows cross rails as most pairs do.
void send_to_all(std::span<const GpuId> senders, std::span<const GpuId> receivers, std::size_t turn,
                 const PeerChannels& channels, TokenCopies& tokens) {
  const std::size_t from = senders.size();
  const std::size_t to = receivers.size();
  for (std::size_t pair = 0, next = 0; pair < from * to; pair = next) {
    next = std::min((pair / to + 1) * to, (pair / from + 1) * from);
    const GpuId receiver = receivers[(pair / from + turn) % to];
    const double copies = tokens.for_each_expert(receiver);
    tokens.send(senders[pair / to], receiver, static_cast<double>(next - pair) * copies,
                (next - pair) * channels.on_each_nic(tokens.bytes(copies)));
  }
}

void forward_through_domains(const CollectiveCall& call, std::uint32_t channels, TransferList& list) {
  const NvlinkGroups domains(call);
  TokenCopies tokens(call, list);
  for (std::uint32_t to = 0; to < domains.count(); ++to) {
    const std::span<const GpuId> receivers = domains.members(to);
    const std::uint32_t count = size32(receivers);
    // One in `count` of a GPU's tokens arrives at its own NIC.
    for (std::uint32_t place = 0; place < count; ++place)
      tokens.send_over_nvlink(
          receivers, place,
          tokens.for_any_of(receivers.subspan(place, 1)) * size32(call.members) * (count - 1) / count);
    const double copies = domains.count() > 1 ? tokens.for_any_of(receivers) : 0;
    for (std::uint32_t from = 0; from < domains.count(); ++from) {
      const std::span<const GpuId> senders = domains.members(from);
      for (std::uint32_t place = 0; place < senders.size() && from != to; ++place)
        tokens.send(senders[place], receivers[place % count], copies, channels);
    }
  }
  close_phase(call, Kernel::point_to_point, list);
}

}  // namespace

void add_copy_for_each_expert(const CollectiveCall& call, TransferList& list) {
  const NvlinkGroups domains(call);
  const PeerChannels channels = domains.count() > 1 ? peer_channels(call, domains) : PeerChannels();
  TokenCopies tokens(call, list);
  for (std::uint32_t to = 0; to < domains.count(); ++to) {
    const std::span<const GpuId> receivers = domains.members(to);
    for (std::uint32_t place = 0; place < receivers.size(); ++place)
      tokens.send_over_nvlink(receivers, place,
                              tokens.for_each_expert(receivers[place]) * (size32(receivers) - 1));
    for (std::uint32_t distance = 1; distance < domains.count(); ++distance)
      send_to_all(domains.members((to + distance) % domains.count()), receivers, distance, channels, tokens);
  }
  close_phase(call, Kernel::point_to_point, list);
}

void add_copy_for_each_domain(const CollectiveCall& call, TransferList& list) {
  forward_through_domains(call, 1, list);
}

void add_deepep(const CollectiveCall& call, TransferList& list) {
  const bool plain_messages = call.collective.protocol == NcclProtocol::none;
  forward_through_domains(call, plain_messages ? 1 : call.setting.costs.channels.value_or(deepep_channels),
                          list);
}

void add_copy_for_each_gpu(const CollectiveCall& call, TransferList& list) {
  const std::size_t ranks = call.members.size();
  TokenCopies tokens(call, list);
  std::vector<double> copies(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank)
    copies[rank] = tokens.for_any_of(call.members.subspan(rank, 1));
  for (std::size_t source = 0; source < ranks; ++source) {
    for (std::size_t peer = (source + 1) % ranks; peer != source; peer = (peer + 1) % ranks)
      tokens.send(call.members[source], call.members[peer], copies[peer]);
  }
}

}  // namespace closim::inline collectives
