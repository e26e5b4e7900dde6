// The `layout` part of a scenario: which of a training job's keys to search, and their values.
#include "sim/scenario/search_specs.hpp"

namespace closim::inline scenario {

const Schema& layout_schema() {
  static const Schema schema{
      .name = "layout",
      .keys = {
          {"free", Type::values, "[]",
           "Keys to search even though the job sets them, such as [tp, pp], or all. Otherwise a key that the "
           "job sets stays fixed."},
          {"tp", Type::values, "",
           "The values to try for tp, the GPUs that split each layer. The default is all up to 16 that "
           "divide the model's heads and fit in an NVLink domain."},
          {"cp", Type::values, "",
           "The values to try for cp, the GPUs that split each sequence. The default is the powers of 2 that "
           "leave each GPU at least 1,024 tokens."},
          {"pp", Type::values, "",
           "The values to try for pp, the pipeline stages. The default is all that divide the job's GPUs."},
          {"ep", Type::values, "",
           "The values to try for ep, the GPUs that a layer's experts are spread over. The default is all "
           "that divide the experts."},
          {"expert_tp", Type::values, "",
           "The values to try for expert_tp, the GPUs that split each expert. The default is 1 and tp."},
          {"virtual_stages", Type::values, "",
           "The numbers of chunks of layers to try on each pipeline stage. The default is 1, 2, 3, 4 and 8."},
          {"micro_batch", Type::values, "",
           "The sizes of micro-batch to try, in sequences. The default is 1, 2, 4 and 8."},
          {"schedule", Type::values, "",
           "The pipeline schedules to try, such as [1f1b, zero_bubble]. The default is all."},
          {"zero", Type::values, "",
           "The ZeRO stages to try, which say how much state the model's replicas divide among them. The "
           "default is 1, 2 and 3."},
          {"shard", Type::values, "",
           "The values to try for shard, the replicas that share one copy of the state. The default is all "
           "replicas, and under zero 3 also 8, 64 and 512."},
          {"recompute", Type::values, "",
           "The values to try for recompute, which trades compute for memory. The default is none and full, "
           "and selective where it saves memory."},
          {"expert_overlap", Type::values, "",
           "The values to try for expert_overlap, which hides the experts' traffic behind compute. The "
           "default is false and true."},
          {"rank_order", Type::values, "",
           "The values to try for rank_order, which decides the GPUs that are neighbors. The default is "
           "tp-cp-ep-pp-dp and tp-cp-ep-dp-pp."},
          {"simulations", &LayoutSpec::simulations, "auto",
           "The most layouts (ways of dividing the job among its GPUs) to simulate. With auto, a search ends "
           "within minutes.",
           1, 1e6},
      }};
  return schema;
}

LayoutSpec read_layout_spec(Section layout) {
  LayoutSpec spec;
  const Names names(layout_key_names.begin(), layout_key_names.end());
  const Value& free = layout.raw("free");
  const std::vector<std::string> freed = free.kind == Value::Kind::list && free.children.empty()
                                             ? std::vector<std::string>()
                                             : read_axis("free", free).values;
  for (const std::string& name : freed) {
    if (name != "all" && !find_name(name, names))
      layout.fail("free", fmt::format("'free' cannot hold {}; {}", quote(name), suggest(name, names)));
  }
  Problems problems;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto key = static_cast<LayoutKey>(index);
    const std::string name(names[index]);
    if (layout.has(name) || std::ranges::any_of(freed, [&](const std::string& one) {
          return one == "all" || find_name(one, names) == index;
        }))
      spec.freed.insert(key);
    if (!layout.has(name)) continue;
    std::vector<std::uint32_t>& values = spec.values[key];
    read_values(layout, name, training_schema(), problems, [&](Section one) {
      if (const std::uint32_t value = read_layout_value(one, key); std::ranges::count(values, value) == 0)
        values.push_back(value);
    });
  }
  problems.raise();
  layout.read(spec);
  return spec;
}

}  // namespace closim::inline scenario
