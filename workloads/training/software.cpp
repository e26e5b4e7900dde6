#include "workloads/training/software.hpp"

namespace closim::inline training {
namespace {

struct Generation {
  std::string_view name;
  double least_capability;
  std::string_view help;
};

constexpr std::array<Generation, 4> generations = {{
    {"ampere", 0, "The release's figures on GPUs whose compute_capability is below 9."},
    {"hopper", 9, "The release's figures on GPUs whose compute_capability is 9."},
    {"blackwell", 10, "The release's figures on GPUs whose compute_capability is 10."},
    {"blackwell_ultra", 10.3, "The release's figures on GPUs whose compute_capability is 10.3 or more."},
}};

const Schema kernels_schema{
    .name = "kernels",
    .keys = {
        {"expert_efficiency", &Software::Kernels::expert_efficiency, "1",
         "The rate of the routed experts' matrix products, as a share of one large product's rate.", 0.01, 1},
        {"expert_overhead_us", &Software::Kernels::expert_overhead_us, "0",
         "Microseconds that a layer with experts spends on assigning tokens to them.", 0, 1e5},
    }};

Schema make_software_schema() {
  Schema schema{.name = "software",
                .shorthand = "base",
                .catalog = "software",
                .keys = {{"base", Type::text, "nemo-26.08",
                          "The catalog release to start from. It supplies the keys that you leave out."}}};
  for (const Generation& generation : generations)
    schema.keys.push_back(section_key(generation.name, "{}", generation.help, kernels_schema));
  return schema;
}

}  // namespace

GpuSpec Software::running_on(GpuSpec gpu) const {
  Kernels kernels;
  for (std::size_t i = 0; i < generations.size(); ++i) {
    if (gpu.compute_capability >= generations.at(i).least_capability) kernels = by_generation.at(i);
  }
  if (gpu.expert_efficiency == from_software) gpu.expert_efficiency = kernels.expert_efficiency;
  if (gpu.expert_overhead_us == from_software) gpu.expert_overhead_us = kernels.expert_overhead_us;
  return gpu;
}

const Schema& software_schema() {
  static const Schema schema = make_software_schema();
  return schema;
}

Software read_software(Section section) {
  Software software;
  for (std::size_t i = 0; i < generations.size(); ++i)
    section.section(generations.at(i).name).read(software.by_generation.at(i));
  return software;
}

}  // namespace closim::inline training
