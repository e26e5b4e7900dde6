#include "sim/network/packet_spec.hpp"

namespace closim::inline network {
namespace {

Names congestion_control_names() {
  Names names;
  for (const CongestionScheme* const scheme : congestion_schemes()) names.push_back(scheme->name);
  return names;
}

void refuse_foreign_settings(const Section& section, const PacketSpec& spec, PacketDefaults defaults) {
  const CongestionScheme& scheme = *spec.congestion_control;
  if (&scheme != &no_congestion_control &&
      (defaults.tcp || scheme.for_ultra_ethernet != defaults.ultra_ethernet)) {
    section.fail("congestion_control",
                 fmt::format("this belongs to {}; remove it, or use transport {}",
                             scheme.for_ultra_ethernet ? "Ultra Ethernet" : "RDMA over InfiniBand or RoCE",
                             scheme.for_ultra_ethernet ? "ultra_ethernet" : "roce"));
  }
  if (&scheme == &infiniband_cc && !defaults.infiniband)
    section.fail("congestion_control",
                 "this belongs to InfiniBand; write dcqcn, or use transport infiniband");
  if (spec.verb == Verb::read && (defaults.tcp || defaults.ultra_ethernet))
    section.fail("verb", "this belongs to RDMA over InfiniBand or RoCE; remove it, or use transport roce");
  if (!defaults.ultra_ethernet) {
    constexpr const char* fix = "this belongs to Ultra Ethernet; remove it, or use transport ultra_ethernet";
    if (spec.trimming) section.fail("trimming", fix);
    section.refuse({"path_choice"}, fix);
  } else if (spec.recovery == Recovery::go_back_n) {
    section.fail("recovery", "Ultra Ethernet's packets arrive out of order; remove this, or write selective");
  } else if (spec.trimming && spec.flow_control != FlowControl::none) {
    section.fail("trimming",
                 "flow control keeps queues from overflowing, so nothing would be trimmed; "
                 "remove this or 'flow_control'");
  }
}

void check_limits(const Section& section, const PacketSpec& spec) {
  if (spec.resume_below && !(spec.pause_above && *spec.resume_below <= *spec.pause_above))
    section.fail("resume_below", "this needs a 'pause_above' that is at least as large; set one");
  if (spec.lane_buffer == Bytes{})
    section.fail("lane_buffer", "a lane with no buffer never gets a credit; give it a packet or more");
  if (spec.timeout == Time{})
    section.fail("timeout", "a sender must wait before it repeats; give a time such as 1ms");
}

}  // namespace

const Names& flow_control_names() {
  static const Names names = {"credits", "pfc", "none"};
  return names;
}

const Schema& packet_schema() {
  static const Schema schema{
      .name = "packet",
      .keys = {
          choice_key("flow_control", &PacketSpec::stated_flow_control, "",
                     "How a link keeps the next switch's buffer from overflowing. The default is credits for "
                     "infiniband, pfc for roce, and none for the other transports.",
                     flow_control_names()),
          choice_key("congestion_control", "",
                     "How senders slow down. For infiniband and roce: none, the default, or a DCQCN preset. "
                     "InfiniBand's own is infiniband. "
                     "For ultra_ethernet: the sender's window (nscc, the default), the receiver's credits "
                     "(rccc), or both. TCP has its own window.",
                     congestion_control_names()),
          {"trimming", &PacketSpec::stated_trimming, "",
           "For ultra_ethernet: whether a full queue cuts a packet to its header instead of dropping it, so "
           "that the loss is known at once. The default is true, unless there is flow control."},
          choice_key("path_choice", &PacketSpec::path_choice, "",
                     "For ultra_ethernet: how a sender picks each packet's path. With reps, the default, it "
                     "reuses paths that met no congestion; with oblivious it takes all in turn.",
                     {"reps", "oblivious"}),
          choice_key("recovery", &PacketSpec::stated_recovery, "",
                     "What a sender repeats after a loss: all from the lost packet on (go-back-n), or only "
                     "the gaps (selective). The default is selective for tcp, ultra_ethernet and routings "
                     "that reorder packets.",
                     {"go-back-n", "selective"}),
          choice_key("verb", &PacketSpec::verb, "write", "The RDMA operation that moves each message.",
                     {"write", "read", "send"}),
          {"cut_through", &PacketSpec::stated_cut_through, "",
           "Whether a switch forwards before a packet's end arrives. The default is true for infiniband."},
          {"buffer", &PacketSpec::buffer, "auto",
           "The size of an Ethernet switch's shared buffer, not counting PFC headroom. With auto it is each "
           "switch's own `buffer`."},
          {"alpha", &PacketSpec::alpha, "0.125",
           "The shared buffer's dynamic threshold: a port may hold this multiple of the free buffer before "
           "it pauses its sender or drops.",
           1e-4, 1000},
          {"pause_above", &PacketSpec::pause_above, "",
           "A fixed PFC threshold, in place of alpha: an ingress port that holds more than this pauses its "
           "sender."},
          {"resume_below", &PacketSpec::resume_below, "",
           "A paused sender resumes when the ingress port holds less than this. It needs a pause_above at "
           "least as large. The default is two packets under the pause threshold."},
          {"headroom", &PacketSpec::headroom, "",
           "PFC headroom: the bytes that a port can still take once it has sent a pause. The default is just "
           "enough to drop nothing."},
          {"queue_limit", &PacketSpec::queue_limit, "",
           "With no flow control: a fixed limit on each output queue, in place of alpha. The default for "
           "ultra_ethernet is one bandwidth-delay product, or five without trimming."},
          {"lane_buffer", &PacketSpec::lane_buffer, "",
           "For flow control by credits: the buffer of each virtual lane of a link. The default is 128 KiB, "
           "or more on a long link."},
          {"ecn_min", &PacketSpec::ecn_min, "",
           "The queue depth at which ECN marking starts, in place of that of the congestion_control preset."},
          {"ecn_max", &PacketSpec::ecn_max, "", "The queue depth above which every packet gets an ECN mark."},
          {"ecn_probability", &PacketSpec::ecn_probability, Type::share, "",
           "The share of packets that get an ECN mark when the queue is just below ecn_max."},
          {"timeout", &PacketSpec::timeout, "",
           "How long a sender waits for an acknowledgment before it sends again. The default is four round "
           "trips plus 1ms, or plus 200ms for tcp. For ultra_ethernet it is 15us plus the time to drain six "
           "full queues."},
          {"ack_every", &PacketSpec::ack_every, "4",
           "A receiver sends one acknowledgment for this many packets. Ultra Ethernet uses at most 5.", 1,
           1024},
          {"message_rate", Type::count, "200000000",
           "Messages that a NIC port can start in a second. An estimate.", 1, 4e9},
      }};
  return schema;
}

void derive_defaults(PacketSpec& spec, PacketDefaults defaults) {
  const bool lossy = defaults.tcp || defaults.ultra_ethernet;
  spec.flow_control = spec.stated_flow_control.value_or(defaults.infiniband ? FlowControl::credits
                                                        : lossy             ? FlowControl::none
                                                                            : FlowControl::pfc);
  spec.recovery =
      spec.stated_recovery.value_or(lossy || defaults.reorders ? Recovery::selective : Recovery::go_back_n);
  spec.trimming =
      spec.stated_trimming.value_or(defaults.ultra_ethernet && spec.flow_control == FlowControl::none);
  spec.congestion_control = spec.stated_congestion_control != nullptr ? spec.stated_congestion_control
                            : defaults.ultra_ethernet                 ? &nscc
                                                                      : &no_congestion_control;
  spec.cut_through = spec.stated_cut_through.value_or(defaults.infiniband);
}

PacketSpec read_packet_spec(Section section, PacketDefaults defaults) {
  auto spec = section.get<PacketSpec>();
  spec.buffer_at = section.where("buffer");
  if (section.has("congestion_control"))
    spec.stated_congestion_control = congestion_schemes()[section.choice("congestion_control")];
  derive_defaults(spec, defaults);
  section.fill("flow_control",
               std::string(flow_control_names()[static_cast<std::size_t>(spec.flow_control)]));
  section.fill("recovery", spec.recovery == Recovery::selective ? "selective" : "go-back-n");
  section.fill("cut_through", spec.cut_through ? "true" : "false");
  section.fill("congestion_control", std::string(spec.congestion_control->name));
  refuse_foreign_settings(section, spec, defaults);
  if (defaults.ultra_ethernet) {
    section.fill("trimming", spec.trimming ? "true" : "false");
    section.derive(spec, "path_choice", "reps");
  }
  spec.cut_through = section.flag("cut_through");
  check_limits(section, spec);
  spec.message_gap = Time{Time::per_second / section.count("message_rate")};
  return spec;
}

}  // namespace closim::inline network
