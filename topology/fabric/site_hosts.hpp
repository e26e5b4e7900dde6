// The hosts of each site, and their GPUs and NVLink, which generated and imported fabrics build alike.
#pragma once

#include "topology/fabric/fabric.hpp"
#include "topology/fabric/hardware.hpp"

namespace closim::inline fabric {

// A host as a fabric's file gives it. The hosts of an NVLink domain are consecutive.
struct ListedHost {
  std::string name;
  std::uint32_t domain = 0;  // from 0
};
using ListedHosts = std::vector<ListedHost>;

struct SiteHosts {
  HostSpec host;
  std::uint32_t count = 0;
  std::shared_ptr<const ListedHosts> listed = {};  // null unless the fabric comes from a file

  // These take a host's number in the site, and count from 0.
  [[nodiscard]] std::uint32_t domain_of(std::uint32_t index) const {
    return listed ? (*listed)[index].domain : index / host.per_domain;
  }
  [[nodiscard]] std::uint32_t rack_of(std::uint32_t index) const {
    return host.per_domain > 1 ? domain_of(index) : index / host.per_rack;
  }
  [[nodiscard]] std::uint32_t racks() const { return count == 0 ? 0 : rack_of(count - 1) + 1; }
  // Whether any NVLink domain but the last lacks hosts, as a real rack does while trays are out for repair.
  [[nodiscard]] bool has_short_domains() const;
  [[nodiscard]] std::uint32_t gpus() const { return count * host.gpus; }
  [[nodiscard]] double power_w() const { return count * host.power_w; }
};

std::uint32_t count_gpus(std::span<const SiteHosts> sites);
// As exports give them: host0, host1 and so on, unless a file names them.
std::vector<std::string> host_names(std::span<const SiteHosts> sites);

// A job that spans unlike sites keeps the pace of the slowest GPU, and must fit the smallest memory. This is
// the host with that GPU, given that memory.
HostSpec slowest_host(std::span<const SiteHosts> sites);

// Spreads a new host's GPUs evenly over its NICs. `nic_starts` has each NIC's first port, then the end. A
// dead NIC has no ports, and a GPU that is left with none shares its neighbor's.
void add_host(FabricParts& parts, const HostSpec& spec, std::span<const EndpointId> nic_starts,
              SiteId site = SiteId{0});

// Puts the hosts of one site in NVLink domains. Call once the hosts of all sites are there, and
// before any cable between switches.
void add_nvlink(FabricParts& parts, const SiteHosts& site, HostId first_host);

}  // namespace closim::inline fabric
