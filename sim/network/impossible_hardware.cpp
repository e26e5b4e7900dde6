#include "sim/network/impossible_hardware.hpp"

#include "base/format.hpp"

namespace closim::inline network {
namespace {

std::string_view protocol_name(Protocol protocol) {
  return protocol == Protocol::infiniband ? "InfiniBand" : "Ethernet";
}

class HardwareCheck {
 public:
  HardwareCheck(const FabricSpec& fabric, const NetworkSpec& network, Warnings& warnings)
      : fabric_(fabric), network_(network), protocol_(fabric.hardware.protocol), warnings_(warnings) {}

  // TCP runs over either, and transport ideal is no product.
  void check_network() {
    const TransportKind transport = network_.transport;
    if (transport != TransportKind::tcp && transport != TransportKind::ideal &&
        (transport == TransportKind::infiniband) != (protocol_ == Protocol::infiniband)) {
      refuse(fmt::format(
                 "Transport {} does not run on an {} switch ({}). Remove network.transport, or choose a "
                 "switch such as {}.",
                 transport_names()[static_cast<std::size_t>(transport)], protocol_name(protocol_),
                 fabric_.hardware.description(), protocol_ == Protocol::infiniband ? "sn5600" : "qm9700"),
             network_.stated.transport_at);
    }
    if (network_.sharp && !has_sharp(fabric_))
      refuse(fmt::format("An Ethernet switch ({}) has no SHARP. Remove network.sharp, or choose a switch "
                         "such as qm9700.",
                         fabric_.hardware.description()),
             network_.stated.sharp_at);
    if (network_.nvls && !has_nvls(fabric_))
      refuse(fmt::format("The {} has no NVLink SHARP. Remove network.nvls, or choose another GPU.",
                         fabric_.host.gpu.name),
             network_.stated.nvls_at);
  }

  void check_switch(const SwitchSpec& hardware) {
    if (hardware.protocol != protocol_)
      refuse(
          fmt::format(
              "One fabric is all Ethernet or all InfiniBand, and this one joins an {} switch ({}) to an {} "
              "one ({}). Give every level a switch like fabric.switch.",
              protocol_name(protocol_), fabric_.hardware.description(), protocol_name(hardware.protocol),
              hardware.description()),
          fabric_.ratio_at);
    const std::optional<Bytes>& buffer = network_.packet.buffer;
    if (buffer && *buffer > hardware.buffer && !hardware.name.empty() && protocol_ == Protocol::ethernet)
      refuse(fmt::format("A switch ({}) has {} of buffer, not {}. Lower network.packet.buffer, or give the "
                         "switch a larger 'buffer' and its price.",
                         hardware.description(), format_bytes(hardware.buffer.real()),
                         format_bytes(buffer->real())),
             network_.packet.buffer_at);
  }

  void check_nic(const HostSpec& host) {
    if (!host.nic) return;
    const NicPart& nic = *host.nic;
    const std::string name = nic.name.empty() ? "NIC" : nic.name;
    if (protocol_ == Protocol::infiniband && !nic.infiniband)
      refuse(fmt::format(
                 "The {} does not run InfiniBand. Choose a 'nic' such as connectx-7, or an Ethernet switch.",
                 name),
             fabric_.switch_at);
    if (network_.transport == TransportKind::ultra_ethernet && !nic.ultra_ethernet)
      refuse(fmt::format("The {} does not run Ultra Ethernet. Choose a 'nic' such as pollara-400 or vulcano.",
                         name),
             network_.stated.transport_at);
    const BitRate most = nic.ethernet_port_speed.value_or(host.nic_speed);
    if (protocol_ == Protocol::ethernet && host.nic_speed > most)
      refuse(fmt::format("On Ethernet the {} has no port of over {}. Give the host 'nic_speed: {:g}G' and "
                         "'ports_per_nic: {}'.",
                         name, format_rate(most.real()), most.gbps(),
                         divide_up(host.nic_total().value, most.value)),
             fabric_.ratio_at);
  }

 private:
  void refuse(const std::string& text, const Location& where) {
    warnings_.add(impossible_hardware, text, where);
  }

  const FabricSpec& fabric_;
  const NetworkSpec& network_;
  Protocol protocol_;
  Warnings& warnings_;
};

}  // namespace

void warn_of_impossible_hardware(const FabricSpec& fabric, const NetworkSpec& network, const Models& models,
                                 Warnings& warnings) {
  HardwareCheck check(fabric, network, warnings);
  check.check_network();
  for (const Models::OfSite& site : models.sites) {
    check.check_nic(site.host);
    for (const SwitchSpec& hardware : site.switches) check.check_switch(hardware);
  }
}

}  // namespace closim::inline network
