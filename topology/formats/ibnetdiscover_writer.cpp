#include <fmt/core.h>

#include "topology/formats/ibnetdiscover_writer.hpp"
#include "topology/import/link_speeds.hpp"

namespace closim::inline formats {
namespace {

constexpr std::uint16_t highest_port = 254;

class Writer {
 public:
  Writer(const Fabric& fabric, std::span<const Subnet> subnets)
      : fabric_(fabric),
        switch_lid_(fabric.nodes().size()),
        port_lid_(fabric.endpoints().size()),
        lmc_(subnets[0].lmc) {
    for (const Subnet& subnet : subnets) {
      for (const Subnet::Switch& each : subnet.switches) {
        switch_lid_[each.node] = each.lid;
        for (const Subnet::Adapter& adapter : each.adapters) port_lid_[adapter.endpoint] = adapter.lid;
      }
    }
  }

  [[nodiscard]] std::string record(NodeId node) const {
    const std::span<const LinkId> links = fabric_.links_from(node);
    const std::uint16_t ports = fabric_.port_count(node);
    if (ports > highest_port) {
      throw InputError({"--format"},
                       fmt::format("{} has {} ports, and InfiniBand allows {}; use smaller switches",
                                   fabric_.name(node), ports, highest_port));
    }
    const Guid guid = fabric_.guid(node);
    std::string text = fmt::format("\nvendid=0x0\ndevid=0x0\nsysimgguid={:#x}\n", guid);
    text +=
        fabric_.is_switch(node)
            ? fmt::format("switchguid={0:#x}({0:x})\nSwitch\t{1} {2}\t\t# {3} base port 0 lid {4} lmc 0\n",
                          guid, ports, key(node), label(node), switch_lid_[node].value)
            : fmt::format("caguid={:#x}\nCa\t{} {}\t\t# {}\n", guid, ports, key(node), label(node));
    for (const LinkId link : links) {
      const std::string own_lid =
          fabric_.is_switch(node) ? "" : fmt::format("lid {} lmc {} ", lid(link).value, lmc_);
      text += fmt::format("{}\t{}{}\t\t# {}{} lid {} {}\n", port(link), key(fabric_.to(link)),
                          port(reverse(link)), own_lid, label(fabric_.to(link)), lid(reverse(link)).value,
                          link_speed_name(fabric_.type(link).speed));
    }
    return text;
  }

 private:
  [[nodiscard]] std::string key(NodeId node) const {
    return fmt::format("\"{}-{:016x}\"", fabric_.is_switch(node) ? 'S' : 'H', fabric_.guid(node));
  }
  [[nodiscard]] std::string label(NodeId node) const { return '"' + fabric_.description(node) + '"'; }
  // The LID of the port that the link leaves by.
  [[nodiscard]] Lid lid(LinkId link) const {
    const NodeId node = fabric_.from(link);
    return fabric_.is_switch(node) ? switch_lid_[node] : port_lid_[endpoint_of(link)];
  }
  [[nodiscard]] std::string port(LinkId link) const {
    if (fabric_.is_switch(fabric_.from(link))) return fmt::format("[{}]", fabric_.port(link));
    return fmt::format("[{}]({:x}) ", fabric_.port(link), fabric_.guid(endpoint_of(link)));
  }

  const Fabric& fabric_;
  IdVector<NodeId, Lid> switch_lid_;
  IdVector<EndpointId, Lid> port_lid_;
  std::uint32_t lmc_;
};

}  // namespace

void write_ibnetdiscover(const Fabric& fabric, std::span<const Subnet> subnets, const TextSink& write) {
  const Writer writer(fabric, subnets);
  write("#\n# Topology file: written by closim\n#\n");
  for (const NodeKind kind : {NodeKind::network_switch, NodeKind::adapter}) {
    for (const NodeId node : fabric.nodes().ids()) {
      if (fabric.nodes()[node].kind == kind) write(writer.record(node));
    }
  }
}

}  // namespace closim::inline formats
