// A switch, as the catalog or the user describes it.
//
// A *cage* takes one module or copper cable, and holds one port or two. A port is made of *lanes*, and breaks
// out to *links* of one lane or more. An SN5600 has 64 cages of 8 lanes, and its chip runs at most 256 links.
#pragma once

#include "topology/fabric/optics.hpp"

namespace closim::inline fabric {

enum class Protocol : std::uint8_t { ethernet, infiniband };

constexpr std::uint32_t most_links_per_switch = 65'000;  // port numbers have 16 bits
constexpr std::uint32_t most_infiniband_links = 254;     // there they have 8, and 0 and 255 are reserved

// So many links of one speed.
struct LinkGroup {
  std::uint64_t count = 0;
  BitRate speed;
};

struct SwitchSpec {
  std::uint32_t ports = 0;
  BitRate port_speed;
  Protocol protocol = Protocol::ethernet;
  Time latency;
  std::string name = {};  // empty unless it is from the catalog
  double price_usd = 0;
  double power_w = 0;
  std::uint32_t units = 1;
  Bytes buffer = {};
  std::uint32_t ports_per_cage = 1;
  std::optional<BitRate> lane_speed = {};
  std::optional<std::uint32_t> max_links = {};
  OpticsSpec optics = {};
  bool adaptive_routing = false;  // is its subnet manager's default

  [[nodiscard]] std::string description() const;
  // Another product of the same family, whose price, power, height and buffer are estimates.
  [[nodiscard]] SwitchSpec with_ports(std::uint32_t count) const;

  // The links of this speed that one port has the bandwidth for; 0 if the port is slower than the link.
  [[nodiscard]] std::uint64_t bandwidth_for(BitRate link) const {
    return static_cast<std::uint64_t>(port_speed.value / link.value);
  }
  // Those that it also has the lanes for.
  [[nodiscard]] std::uint64_t breakout(BitRate link) const;
  // The most links at any speed, and at one.
  [[nodiscard]] std::uint32_t link_limit() const;
  [[nodiscard]] std::uint32_t radix(BitRate link) const;
  // Whether it has the ports, lanes and links for both groups. Links of two speeds share no port.
  [[nodiscard]] bool holds(LinkGroup down, LinkGroup up) const;
};

const Schema& switch_schema();
// `usual` is the protocol of one that states none.
SwitchSpec read_switch(Section section, Protocol usual = Protocol::ethernet);
inline void read_spec(Section section, SwitchSpec& spec) { spec = read_switch(std::move(section)); }

}  // namespace closim::inline fabric
