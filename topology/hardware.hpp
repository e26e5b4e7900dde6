// GPUs, hosts and switches, as the catalog or the user describes them.
#pragma once

#include <cstdint>

#include "base/section.hpp"
#include "base/units.hpp"

namespace closim {

struct GpuSpec {
  double bf16_flops = 0;
  double fp8_flops = 0;  // 0 if the GPU has no FP8
  BitRate memory_bandwidth;
  BitRate nvlink_speed;
  double nvlink_efficiency = 1;
  double matmul_efficiency = 1;
  double attention_efficiency = 1;
};

struct HostSpec {
  std::uint32_t gpus = 1;
  GpuSpec gpu;
  std::uint32_t nics = 1;
  BitRate nic_speed;  // of each port
  std::uint32_t ports_per_nic = 1;
  std::uint32_t per_rack = 1;
  std::uint32_t per_domain = 1;  // hosts that NVLink joins

  [[nodiscard]] std::uint32_t ports() const { return nics * ports_per_nic; }
};

enum class Protocol : std::uint8_t { ethernet, infiniband };

struct SwitchSpec {
  std::uint32_t ports = 0;
  BitRate port_speed;
  Protocol protocol = Protocol::ethernet;
  Time latency;

  // The links of this speed that one port breaks out to; 0 if the port is slower than the link.
  [[nodiscard]] std::uint64_t breakout(BitRate link) const {
    return static_cast<std::uint64_t>(port_speed.value / link.value);
  }
};

const Schema& host_schema();
const Schema& switch_schema();
HostSpec read_host(Section host);
SwitchSpec read_switch(Section section);

}  // namespace closim
