
#include "sim/study/design_spec.hpp"

namespace closim {

const Schema& design_schema() {
  static const Schema schema{
      .name = "design",
      .keys = {
          {"switch", Type::values, "", "The candidate switches. The default is the fabric's."},
          {"tiers", Type::values, "[auto, 3]", "The numbers of tiers to try."},
          {"oversubscription", Type::values, "[1, 2, 3, 7, [1, 3], [1, 7]]",
           "The ratios to try. An inner list runs from the leaves up."},
          {"rails", Type::values, "[auto, 1]", "The numbers of rails to try."},
          {"planes", Type::values, "[auto, 2, 4, 8]", "The numbers of planes to try."},
          {"routing", Type::values, "",
           "The default is spray and ecmp on Ethernet, and adaptive and ftree on InfiniBand."},
          {"max_cost", Type::dollars, "", "The most that the network may cost."},
          {"max_power", Type::power, "", "The most that the network may draw."},
          {"max_slowdown", Type::number, "",
           "The most that the first job may take, over its uncontended time: 1.05 allows 5%.", 1},
          {"resolution", Type::share, "",
           "The least gain in time that is worth a dearer design. The default is 0.01%, or 1% in a large "
           "search."},
      }};
  return schema;
}

DesignSpec read_design(Section design) {
  DesignSpec spec;
  for (const std::string key : {"switch", "tiers", "oversubscription", "rails", "planes"}) {
    if (key != "switch" || design.has(key))
      spec.fabrics.add(read_axis("fabric." + key, design.raw(key)), design.where(key));
  }
  if (design.has("routing")) spec.routings = read_axis("routing", design.raw("routing")).values;
  if (design.has("max_cost")) spec.most_usd = design.dollars("max_cost");
  if (design.has("max_power")) spec.most_watts = design.watts("max_power");
  if (design.has("max_slowdown")) spec.most_slowdown = design.number("max_slowdown");
  if (design.has("resolution")) spec.resolution = design.share("resolution");
  return spec;
}

}  // namespace closim
