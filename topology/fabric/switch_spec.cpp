#include "topology/fabric/switch_spec.hpp"

#include "base/format.hpp"

namespace closim::inline fabric {

const Schema& switch_schema() {
  static const Schema schema{
      .name = "switch",
      .shorthand = "base",
      .catalog = "switches",
      .defining = {"ports", "port_speed"},
      .keys = {
          {"base", &SwitchSpec::name, "",
           "The catalog switch to start from, such as sn5600. It supplies the keys that you leave out."},
          {"ports", &SwitchSpec::ports, required, "Ports, before any breakout.", 2, most_links_per_switch},
          {"port_speed", &SwitchSpec::port_speed, required, "Speed of each port, before any breakout."},
          {"ports_per_cage", &SwitchSpec::ports_per_cage, "1",
           "Ports that share one module: 2 for twin-port cages.", 1, 16},
          {"lane_speed", &SwitchSpec::lane_speed, "",
           "Speed of each lane of a port, such as 100G. Breakout cannot make a link of less than one "
           "lane. The default sets no such limit."},
          {"max_links", &SwitchSpec::max_links, "",
           "The most logical ports that breakout can make. The default is no limit, or 254 on "
           "InfiniBand.",
           2, most_links_per_switch},
          section_key("optics", &SwitchSpec::optics, "dsp",
                      "The switch's optics: dsp (modules with a DSP), lpo (linear pluggable modules), "
                      "cpo (co-packaged) or a mapping.",
                      optics_schema()),
          choice_key("protocol", &SwitchSpec::protocol, "",
                     "The switch's protocol, which sets the default transport and routing. The default "
                     "is infiniband under that transport, and otherwise ethernet.",
                     {"ethernet", "infiniband"}),
          {"adaptive_routing", &SwitchSpec::adaptive_routing, "",
           "For InfiniBand: whether the subnet manager routes this switch adaptively by default. The "
           "default is false."},
          {"latency", &SwitchSpec::latency, "875ns", "Time to forward a packet when no queue is in its way.",
           0, 1},
          {"price_usd", &SwitchSpec::price_usd, "",
           "The switch's indicative price in dollars, without optics. The default is an estimate from "
           "its capacity."},
          {"power_w", &SwitchSpec::power_w, "",
           "The switch's usual power in watts, without optics. The default is an estimate from its "
           "capacity."},
          {"units", &SwitchSpec::units, "",
           "The switch's height in rack units. The default is one for each 25.6 Tb/s.", 1, 10'000},
          {"buffer", &SwitchSpec::buffer, "",
           "The switch's packet memory, which the packet engine's queues share, and which limits "
           "lossless links to other sites. The default is an estimate, 3 MB for each Tb/s."},
      }};
  return schema;
}

SwitchSpec SwitchSpec::with_ports(std::uint32_t count) const {
  const double terabits = std::min(count * port_speed.gbps() / 1000, 2e5);
  SwitchSpec other = *this;
  other.ports = count;
  other.max_links.reset();
  other.price_usd = std::nearbyint(1000 * terabits);
  other.power_w = std::nearbyint(20 * terabits);
  other.units = static_cast<std::uint32_t>(std::ceil(terabits / 25.6));
  other.buffer = Bytes{std::llround(3e6 * terabits)};
  return other;
}

std::string SwitchSpec::description() const {
  return fmt::format("{}{}{} x {}", name, name.empty() ? "" : ", ", ports, format_rate(port_speed.real()));
}

std::uint64_t SwitchSpec::breakout(BitRate link) const {
  return bandwidth_for(std::max(link, std::min(lane_speed.value_or(link), port_speed)));
}

std::uint32_t SwitchSpec::link_limit() const {
  return max_links.value_or(protocol == Protocol::infiniband ? std::max(ports, most_infiniband_links)
                                                             : most_links_per_switch);
}

std::uint32_t SwitchSpec::radix(BitRate link) const {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(ports * breakout(link), link_limit()));
}

bool SwitchSpec::holds(LinkGroup down, LinkGroup up) const {
  if (up.count == 0 || up.speed == down.speed) return down.count + up.count <= radix(down.speed);
  return down.count + up.count <= link_limit() && breakout(std::max(down.speed, up.speed)) > 0 &&
         divide_up(down.count, breakout(down.speed)) + divide_up(up.count, breakout(up.speed)) <= ports;
}

// Changing a catalog switch's ports makes it another product, which keeps none of the figures for the whole.
SwitchSpec read_switch(Section section, Protocol usual) {
  section.fill("protocol", usual == Protocol::infiniband ? "infiniband" : "ethernet");
  if (section.states("ports") || section.states("port_speed"))
    section.drop_inherited({"price_usd", "power_w", "units", "buffer", "max_links"});
  if (section.states("port_speed")) section.drop_inherited({"ports_per_cage", "lane_speed"});
  auto spec = section.get<SwitchSpec>();
  const SwitchSpec estimated = spec.with_ports(spec.ports);
  section.derive(spec, "price_usd", estimated.price_usd);
  section.derive(spec, "power_w", estimated.power_w);
  section.derive(spec, "units", estimated.units);
  if (!section.has("buffer")) spec.buffer = estimated.buffer;
  return spec;
}

}  // namespace closim::inline fabric
