#include "topology/hardware.hpp"

#include <fmt/core.h>

namespace closim {
namespace {

const Schema& gpu_schema() {
  static const Schema schema{
      .name = "gpu",
      .keys =
          {
              {"base", Type::text, "h100", "The catalog GPU that gives the keys left out."},
              {"bf16_tflops", Type::number, "", "Peak dense BF16 rate, in TFLOP/s.", 0.001},
              {"fp8_tflops", Type::number, "", "Peak dense FP8 rate, in TFLOP/s; 0 if there is none."},
              {"memory_bandwidth", Type::rate, "", "Bandwidth of the GPU's memory."},
              {"nvlink_speed", Type::rate, "", "NVLink line rate of one GPU, each way."},
              {"nvlink_efficiency", Type::number, "", "Share of that rate that NCCL reaches.", 0.01, 1},
              {"matmul_efficiency", Type::number, "", "Share of peak that matrix products sustain.", 0.01, 1},
              {"attention_efficiency", Type::number, "", "Share of peak that flash attention sustains.", 0.01,
               1},
          },
      .shorthand = "base",
      .catalog = "gpus"};
  return schema;
}

GpuSpec read_gpu(Section gpu) {
  return {.bf16_flops = gpu.number("bf16_tflops") * 1e12,
          .fp8_flops = gpu.number("fp8_tflops") * 1e12,
          .memory_bandwidth = gpu.rate("memory_bandwidth"),
          .nvlink_speed = gpu.rate("nvlink_speed"),
          .nvlink_efficiency = gpu.number("nvlink_efficiency"),
          .matmul_efficiency = gpu.number("matmul_efficiency"),
          .attention_efficiency = gpu.number("attention_efficiency")};
}

}  // namespace

const Schema& host_schema() {
  static const Schema schema{
      .name = "host",
      .keys =
          {
              {"base", Type::text, "", "The catalog host that gives the keys left out."},
              {"gpus", Type::count, "", "GPUs in one host.", 1, 1024},
              section_key("gpu", "h100", "The GPU: a catalog name or a mapping.", gpu_schema()),
              {"nics", Type::count, "", "NICs on the compute fabric.", 1, 1024},
              {"nic_speed", Type::rate, "", "Speed of each NIC port."},
              {"ports_per_nic", Type::count, "1", "Ports on each NIC. A message is split evenly over them.",
               1, 16},
              {"per_rack", Type::count, "4", "Hosts in one rack.", 1, 1024},
              choice_key("nvlink_domain", "host", "What NVLink joins: one host's GPUs, or one rack's.",
                         {"host", "rack"}),
          },
      .shorthand = "base",
      .catalog = "hosts"};
  return schema;
}

const Schema& switch_schema() {
  static const Schema schema{
      .name = "switch",
      .keys =
          {
              {"base", Type::text, "", "The catalog switch that gives the keys left out."},
              {"ports", Type::count, "", "Ports, before any breakout.", 2, 65000},
              {"port_speed", Type::rate, "", "Speed of each port, before any breakout."},
              choice_key("protocol", "ethernet", "Sets the default transport and routing.",
                         {"ethernet", "infiniband"}),
              {"latency", Type::time, "875ns", "Time to forward a packet when no queue is in its way."},
          },
      .shorthand = "base",
      .catalog = "switches"};
  return schema;
}

HostSpec read_host(Section host) {
  HostSpec spec{.gpus = host.count("gpus"),
                .gpu = read_gpu(host.section("gpu")),
                .nics = host.count("nics"),
                .nic_speed = host.rate("nic_speed"),
                .ports_per_nic = host.count("ports_per_nic"),
                .per_rack = host.count("per_rack")};
  spec.per_domain = host.choice("nvlink_domain") == 0 ? 1 : spec.per_rack;
  if (spec.gpus % spec.nics != 0 && spec.nics % spec.gpus != 0) {
    host.fail("nics", fmt::format("{} GPUs cannot share {} NICs evenly; make one number divide the other",
                                  spec.gpus, spec.nics));
  }
  return spec;
}

SwitchSpec read_switch(Section section) {
  return {.ports = section.count("ports"),
          .port_speed = section.rate("port_speed"),
          .protocol = section.choice<Protocol>("protocol"),
          .latency = section.time("latency")};
}

}  // namespace closim
