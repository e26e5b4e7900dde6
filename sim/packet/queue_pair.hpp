// A reliable connection between two GPUs, which lasts for the whole run. A TCP socket is one too.
// Its sending half belongs to the source's partition, and its receiving half to the destination's.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>

#include "sim/executor/engine.hpp"
#include "sim/packet/packet.hpp"
#include "sim/packet/receive_queue.hpp"

namespace closim::packet {

// Ultra Ethernet varies this many low bits of a route's hash from packet to packet. They are its *entropy*.
constexpr unsigned entropy_bits = 8;

// The way from one of the sender's ports. A queue pair has one, or one for each port if its NIC sprays.
struct PortRoute : EdgeRouter::Route {
  std::uint8_t lane = 0;
  std::uint8_t lane_back = 0;
  bool live = true;
  // The least that a byte takes, if the receiver's port is slower than the sender's; otherwise 0.
  double picoseconds_per_byte = 0;
  double rate_share = 1;                 // of its port's full speed that is left, at the slower end
  std::uint32_t round_trip_packets = 0;  // that its port sends in one round trip on an idle fabric
};

// A queue pair's place in the round robin of one port, which takes the pair's next packet whenever it is
// free.
struct PortTurn {
  QueuePair* pair = nullptr;
  PortTurn* next = nullptr;
  std::uint32_t route = 0;
  bool scheduled = false;  // is in the round, or waits to be paced
  Time not_before = {};
  std::unique_ptr<CongestionControl> control = {};  // so congestion in one plane slows no other
};

// A transport's rules for which packet to send, and which to send again.
class Sender {
 public:
  virtual ~Sender() = default;

  [[nodiscard]] virtual bool has_packet(const PortTurn& turn, Time now) = 0;
  // Gives the packet its `sequence`, and sets `repeated`.
  virtual void take_packet(Packet& packet) = 0;
  // Then, once the packet has its size and its route, this adds the transport's own fields.
  virtual void on_send(const PortTurn& turn, Packet& packet, Time now) = 0;
  // Returns whether the answer shows that the receiver is being reached.
  virtual bool on_answer(const PortTurn& turn, const Packet& answer, Time now) = 0;
  // Repeats what has been unanswered since `overdue`. Returns the time from which the timer runs next.
  virtual Time on_timeout(Time overdue, Time now) = 0;
  virtual void on_new_routes() = 0;
};

// Its rules for what to keep, and how to answer.
class Receiver {
 public:
  using Answers = boost::container::static_vector<Packet, 5>;

  virtual ~Receiver() = default;
  // The NIC addresses the answers, and adds the echo of a mark.
  virtual void receive(const Packet& packet, std::uint32_t route, Answers& answers) = 0;
};

struct QueuePair {
  // Set when it is made, or between windows.
  Edge edge;
  std::uint32_t first_stripe = 0;  // that of its first route
  JobId job;
  Time timeout;
  Time round_trip;  // on an idle fabric
  std::uint32_t live_routes = 1;
  boost::container::small_vector<PortRoute, 1> routes;

  alignas(64) std::unique_ptr<Sender> sender;
  SendQueue send_queue;
  bool timer_set = false;
  bool unroutable = false;
  std::uint32_t timeouts = 0;      // in a row
  std::uint32_t first_turn = 0;    // rotates, so that short messages use every port
  bool app_limited = false;        // it has sent all that it had, since a FlowGroup last looked
  Time frozen_at = Time::never();  // see Freezer
  Time frozen_for;                 // in all
  Time waiting_since;              // its last answer, timeout or start, on its own clock
  Time first_active = Time::never();
  Time last_active;
  boost::container::small_vector<PortTurn, 1> turns;  // by route

  alignas(64) std::unique_ptr<Receiver> receiver;
  ReceiveQueue receive_queue;

  // The clock of its transport and congestion control, which stands still while it is frozen.
  [[nodiscard]] Time own_time(Time now) const { return std::min(now, frozen_at) - frozen_for; }
  [[nodiscard]] bool frozen() const { return frozen_at != Time::never(); }
  // That of its first route, where the timers of the whole pair run.
  [[nodiscard]] LinkId first_link() const { return up_link(routes[0].source); }
  // The route of a packet with this hash.
  [[nodiscard]] std::uint32_t route_of(std::uint32_t flow) const {
    std::uint32_t index = 0;
    while (index + 1 < routes.size() && (routes[index].flow ^ flow) >> entropy_bits != 0) ++index;
    return index;
  }
  [[nodiscard]] const PortRoute& first_live_route() const {
    return *std::find_if(routes.begin(), routes.end() - 1, [](const PortRoute& route) { return route.live; });
  }
};

}  // namespace closim::packet
