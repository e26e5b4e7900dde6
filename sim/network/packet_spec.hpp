// The `network.packet` part of a scenario: buffers, flow control and congestion control. The flow engine uses
// those too.
#pragma once

#include "base/section.hpp"
#include "sim/congestion/congestion_control.hpp"

namespace closim::inline network {

enum class FlowControl : std::uint8_t { credits, pfc, none };
enum class Recovery : std::uint8_t { go_back_n, selective };
enum class PathChoice : std::uint8_t { reps, oblivious };
enum class Verb : std::uint8_t { write, read, send };

struct PacketSpec {
  FlowControl flow_control = FlowControl::pfc;
  const CongestionScheme* congestion_control = &no_congestion_control;
  bool trimming = false;
  PathChoice path_choice = PathChoice::reps;
  Recovery recovery = Recovery::go_back_n;
  Verb verb = Verb::write;
  bool cut_through = false;
  std::optional<Bytes> buffer;  // in place of each switch's own
  Location buffer_at;
  double alpha = 0;
  std::optional<Bytes> pause_above;
  std::optional<Bytes> resume_below;
  std::optional<Bytes> headroom;
  std::optional<Bytes> lane_buffer;
  std::optional<Bytes> queue_limit;
  std::optional<Bytes> ecn_min;
  std::optional<Bytes> ecn_max;
  std::optional<double> ecn_probability;
  std::optional<Time> timeout;
  std::uint32_t ack_every = 1;
  Time message_gap;
  // Those of the keys whose defaults follow other keys that the user gave.
  std::optional<FlowControl> stated_flow_control;
  std::optional<Recovery> stated_recovery;
  std::optional<bool> stated_cut_through;
  std::optional<bool> stated_trimming;
  const CongestionScheme* stated_congestion_control = nullptr;
};

// What the defaults follow.
struct PacketDefaults {
  bool infiniband;
  bool tcp;
  bool ultra_ethernet;
  bool reorders;
};

void derive_defaults(PacketSpec& spec, PacketDefaults defaults);

const Schema& packet_schema();
PacketSpec read_packet_spec(Section section, PacketDefaults defaults);
const Names& flow_control_names();

}  // namespace closim::inline network
