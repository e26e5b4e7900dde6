// A reliable connection between two GPUs, which lasts for the whole run. A TCP socket is one too.
// Its sending half belongs to the source's partition, and its receiving half to the destination's.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "sim/executor/engine.hpp"
#include "sim/network/edge_router.hpp"
#include "sim/packet/dcqcn.hpp"
#include "sim/packet/packet.hpp"

namespace closim {

using EdgeRunId = Id<struct EdgeRunTag>;
using InputId = Id<struct InputTag>;

// What the transfer says about a message.
struct Posting {
  EdgeRunId owner;
  InputId feeds;  // in the receiver's partition
  float nic_load;
  std::uint8_t traffic_class;
  std::uint8_t channels;   // whose TCP sockets share a core
  float seconds_per_byte;  // the least that its queue pair takes
};

// Which packets to send, and which to send again.
class Sender {
 public:
  struct Message : Posting {
    std::uint32_t first;  // sequence numbers
    std::uint32_t end;
    std::uint32_t last_payload;
  };

  // Returns the end of its sequence numbers. It waits until release() is given that.
  std::uint32_t post(Bytes bytes, Bytes payload, const Posting& posting);
  void release(std::uint32_t end) { released_ = std::max(released_, end); }
  void limit_window(std::uint32_t packets, bool congestion_window);

  [[nodiscard]] bool has_packet();
  [[nodiscard]] bool repeats_next() const { return resend_next_ < resend_end_; }
  // The next sequence number, and whether it has been sent before.
  std::pair<std::uint32_t, bool> take_packet();
  [[nodiscard]] const Message& message_of(std::uint32_t sequence) const;
  // Whether no further packet may follow until an acknowledgment comes.
  [[nodiscard]] bool window_is_full() const { return next_ - acked_ >= window(); }

  // `answered` arrived, and so did all before `expected`. Returns whether that is news. A `gap` means loss.
  bool acknowledge(std::uint32_t expected, std::uint32_t answered, bool gap_is_loss);
  void go_back();
  void time_out();
  // The next message that is wholly acknowledged, once.
  std::optional<EdgeRunId> pop_finished();
  // It sends nothing more, and waits for nothing.
  void abort() { limit_ = 0; }
  [[nodiscard]] bool idle() const { return acked_ == posted_ || limit_ == 0; }

 private:
  [[nodiscard]] std::uint32_t window() const {
    return std::min(limit_, static_cast<std::uint32_t>(congestion_window_));
  }
  void note_loss();

  std::uint32_t posted_ = 0;
  std::uint32_t released_ = 0;
  std::uint32_t next_ = 0;
  std::uint32_t acked_ = 0;
  std::uint32_t resend_next_ = 0;
  std::uint32_t resend_end_ = 0;
  std::uint32_t limit_ = ~0U;
  std::uint32_t recovered_at_ = 0;  // losses before this are part of the last one
  bool has_congestion_window_ = false;
  double congestion_window_ = ~0U;
  double slow_start_end_ = ~0U;
  std::vector<Message> messages_;
  std::size_t first_open_ = 0;
  std::set<std::uint32_t> arrived_early_;
};

// Puts packets back in order.
class Receiver {
 public:
  enum class Reply : std::uint8_t { none, ack, nak };

  // Appends the inputs that the messages which are now whole feed.
  Reply receive(const Packet& packet, bool keeps_early, std::vector<InputId>& fed);
  [[nodiscard]] std::uint32_t expected() const { return expected_; }

 private:
  std::uint32_t expected_ = 0;
  bool nak_sent_ = false;
  std::map<std::uint32_t, InputId> early_;
};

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

// A queue pair's place in the round of one port, which takes the pair's next packet whenever it is free.
struct PortTurn {
  QueuePair* pair = nullptr;
  PortTurn* next = nullptr;
  std::uint32_t route = 0;
  bool scheduled = false;  // is in the round, or waits to be paced
  // These two count only where the pair has several routes.
  bool suspect = false;  // it lost packets, and has not been answered since
  std::uint32_t unanswered = 0;
  Time not_before = {};
  std::unique_ptr<Dcqcn> dcqcn = {};  // so congestion in one plane slows no other
};

struct QueuePair {
  // Set when it is made, or between windows.
  Edge edge;
  std::uint32_t first_stripe = 0;  // that of its first route
  JobId job;
  Time timeout;
  std::uint32_t live_routes = 1;
  boost::container::small_vector<PortRoute, 1> routes;

  alignas(64) Sender sender;
  bool timer_set = false;
  bool unroutable = false;
  std::uint32_t timeouts = 0;    // in a row
  std::uint32_t first_turn = 0;  // rotates, so that short messages use every port
  Time deadline;
  Time first_active = Time::never();
  Time last_active;
  boost::container::small_vector<PortTurn, 1> turns;  // by route

  alignas(64) Receiver receiver;

  // The route of a packet with this hash.
  [[nodiscard]] std::uint32_t route_of(std::uint32_t flow) const {
    std::uint32_t index = 0;
    while (index + 1 < routes.size() && routes[index].flow != flow) ++index;
    return index;
  }
  // Whether the port may take a packet. It may not be over a round trip's packets behind the mean of the
  // others, so a slow plane gets only what it delivers. A suspect one sends one new packet at a time.
  [[nodiscard]] bool keeps_up(const PortTurn& turn) const;
  // After a timeout.
  void suspect_silent_routes();
  [[nodiscard]] const PortRoute& first_live_route() const {
    return *std::find_if(routes.begin(), routes.end() - 1, [](const PortRoute& route) { return route.live; });
  }
};

}  // namespace closim
