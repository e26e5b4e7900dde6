// How a sender slows down for congestion. To add a scheme, define a CongestionScheme in a file of its own,
// and list it at the end of this one.
#pragma once

#include "base/units.hpp"

namespace closim::inline congestion {

// What a sender knows of its way to the receiver before it sends. Round trips are those of an idle fabric.
struct PathProfile {
  BitRate line_rate;
  Time fabric_round_trip;  // the longest within one site
  Time round_trip;         // the same, or the path's own if that is longer
  Bytes payload;
  Bytes packet;  // with its headers
  bool trimming = false;

  [[nodiscard]] double bytes_in(Time time) const { return line_rate.bytes_per_second() * time.seconds(); }
  // Ultra Ethernet lets a sender have 1.5 bandwidth-delay products in flight. Where that is only a few
  // packets, it needs more, since each acknowledgment can wait behind a packet at every hop.
  [[nodiscard]] double largest_window(Time of_round_trip) const {
    return std::max(1.5 * bytes_in(of_round_trip), bytes_in(of_round_trip) + 8 * packet.real());
  }
};

// What an acknowledgment or the notice of a trim tells. Only Ultra Ethernet fills in more than two fields.
struct Feedback {
  Time now;
  bool marked = false;  // with ECN
  double bytes = 0;     // that are newly known to have arrived, or that were trimmed
  double in_flight = 0;
  std::optional<Time> round_trip = {};
  bool last_hop = false;  // the trim was at the receiver's own port
};

// The state of one queue pair on one port of its NIC.
class CongestionControl {
 public:
  virtual ~CongestionControl() = default;

  // The most bytes that may be in flight.
  [[nodiscard]] virtual double window() const { return std::numeric_limits<double>::infinity(); }
  // Returns the least time until the next packet.
  virtual Time on_send(Time /*now*/, std::uint32_t /*bytes*/) { return {}; }
  virtual void on_ack(const Feedback& feedback) = 0;
  virtual void on_trim(const Feedback& /*feedback*/) {}
  virtual void on_timeout(std::uint32_t /*bytes*/) {}
};

// A switch marks no packet while a queue has at most `from` bytes, and the share `most` above `all`. Between
// the two, the share that it marks rises evenly to `probability`.
struct Marking {
  double from;
  double all;
  double probability;
  double most = 1;
};

struct CongestionScheme {
  std::string_view name;
  bool for_ultra_ethernet = false;  // or else for InfiniBand and RoCE
  // Either may be null: the sender does not adapt, or the switches do not mark.
  std::unique_ptr<CongestionControl> (*make)(const PathProfile& path) = nullptr;
  Marking (*marking)(BitRate port_speed, Time fabric_round_trip) = nullptr;
  bool receiver_credits = false;  // the sender also waits for the receiver's leave
  Time cycle = {};                // of its slowest timer, if it has one: no shorter time shows its mean rate
  Time standstill = {};           // after its first marks, for which a sender is left with almost no rate
  bool only_roots_mark = false;   // a port that flow control has stopped is a victim, and marks nothing
};

extern const CongestionScheme dcqcn_hpcc, dcqcn_paper, dcqcn_simai, infiniband_cc, nscc, rccc, nscc_with_rccc;
inline constexpr CongestionScheme no_congestion_control{"none"};

inline std::span<const CongestionScheme* const> congestion_schemes() {
  static constexpr std::array schemes = {
      &dcqcn_hpcc, &dcqcn_paper, &dcqcn_simai,    &infiniband_cc,
      &nscc,       &rccc,        &nscc_with_rccc, &no_congestion_control,
  };
  return schemes;
}

}  // namespace closim::inline congestion
