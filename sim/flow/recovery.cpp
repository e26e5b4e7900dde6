#include "sim/flow/recovery.hpp"

#include <boost/container/flat_map.hpp>

namespace closim::flow {
namespace {

// What the call needs if only its senders limit it.
double seconds_at_senders(const Call& call, const FlowNetwork& network) {
  boost::container::flat_map<LinkId, double> busy_s;
  double longest_s = 0;
  for (const Route& route : call.routes) {
    longest_s = std::max(longest_s, route.bytes / route.free_rate());
    for (std::uint32_t use = route.first_use; use < route.last_use; ++use) {
      const LinkId link = call.links[use];
      if (network.leaves_switch(link)) continue;
      busy_s[link] += route.bytes * call.weights[use] / network.capacity(link);
      longest_s = std::max(longest_s, busy_s[link]);
    }
  }
  return longest_s;
}

}  // namespace

// DCQCN's senders start at line rate, and cut their rates again and again until the queue has drained, which
// leaves them nearly none. After one period of their timer they go on at half of what they had. So they lose
// a period to the first marks, and another for each halving that their fair share calls for.
Time lost_to_rate_cuts(const Request& request, const FlowNetwork& network) {
  const PacketSpec& spec = network.network.spec.packet;
  const CongestionScheme& scheme = *spec.congestion_control;
  if (scheme.standstill == Time{} || !network.follows_transport() || !network.leaves_switch(request.blamed))
    return {};
  Call& call = *request.call;
  if (call.seconds_at_senders == 0) call.seconds_at_senders = seconds_at_senders(call, network);
  const double sending_s = (request.sent - request.start).seconds();
  const BitRate speed = network.fabric().type(request.blamed).speed;
  const double marks_from = spec.ecn_min ? spec.ecn_min->real() : scheme.marking(speed, {}).from;
  if ((sending_s - call.seconds_at_senders) * speed.bytes_per_second() <= marks_from) return {};
  return Time::rounded(scheme.standstill.real() * (1 + std::log2(sending_s / call.seconds_at_senders)));
}

// TCP sends again after its timeout, which doubles each time.
Time wait_for_timeout(const Request& request, const FlowNetwork& network, Time now) {
  if (request.cut_at == Time::never() || !network.transport().is_tcp()) return {};
  Time timeout = network.network.spec.packet.timeout.value_or(tcp_timeout);
  Time retry = request.cut_at + timeout;
  while (retry < now) {
    timeout = timeout * 2;
    retry += timeout;
  }
  return retry - now;
}

}  // namespace closim::flow
