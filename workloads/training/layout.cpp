#include "workloads/training/layout.hpp"

namespace closim::inline training {
namespace {

RankOrder numbered_order(std::uint32_t number) {
  RankOrder order = {};
  for (auto place = order.rbegin(); place != order.rend(); ++place, number /= 10)
    *place = static_cast<Dimension>(number % 10);
  return order;
}

const Key& declaration_of(LayoutKey key) {
  return *std::ranges::find(training_schema().keys, layout_key_names.at(static_cast<std::size_t>(key)),
                            &Key::name);
}

}  // namespace

std::uint32_t rank_order_number(const RankOrder& order) {
  std::uint32_t number = 0;
  for (const Dimension dimension : order) number = number * 10 + static_cast<std::uint32_t>(dimension);
  return number;
}

std::uint32_t read_layout_value(Section& training, LayoutKey key) {
  const Key& declared = declaration_of(key);
  if (key == LayoutKey::rank_order) return rank_order_number(read_rank_order(training));
  if (key == LayoutKey::shard && training.is_open("shard")) return 0;
  if (declared.type == Type::flag) return training.flag(declared.name) ? 1 : 0;
  return declared.type == Type::choice ? training.choice<std::uint32_t>(declared.name)
                                       : training.count(declared.name);
}

std::string layout_value_text(LayoutKey key, std::uint32_t value) {
  const Key& declared = declaration_of(key);
  if (key == LayoutKey::rank_order) {
    Names names;
    for (const Dimension dimension : numbered_order(value))
      names.push_back(dimension_names.at(static_cast<std::size_t>(dimension)));
    return fmt::format("{}", fmt::join(names, "-"));
  }
  if (declared.type == Type::flag) return value != 0 ? "true" : "false";
  if (declared.type == Type::choice) return std::string(declared.choices[value]);
  return key == LayoutKey::shard && value == 0 ? "" : std::to_string(value);
}

Layout layout_of(const TrainingSpec& spec) {
  return {{spec.tp, spec.cp, spec.pp, spec.ep, spec.expert_tp, spec.virtual_stages, spec.micro_batch,
           static_cast<std::uint32_t>(spec.schedule - all_schedules().data()), spec.zero,
           spec.shard.value_or(0), static_cast<std::uint32_t>(spec.recompute), spec.expert_overlap ? 1U : 0U,
           rank_order_number(spec.order)}};
}

void apply_layout(const Layout& layout, TrainingSpec& spec) {
  using enum LayoutKey;
  spec.tp = layout[tp];
  spec.cp = layout[cp];
  spec.pp = layout[pp];
  spec.dp = spec.ranks / spec.tp / spec.cp / spec.pp;
  spec.ep = layout[ep];
  spec.expert_tp = layout[expert_tp];
  spec.virtual_stages = layout[virtual_stages];
  spec.micro_batch = layout[micro_batch];
  spec.schedule = &all_schedules()[layout[schedule]];
  spec.zero = layout[zero];
  spec.shard = layout[shard] > 0 ? std::optional(layout[shard]) : std::nullopt;
  spec.recompute = static_cast<Recompute>(layout[recompute]);
  spec.expert_overlap = layout[expert_overlap] != 0;
  spec.order = numbered_order(layout[rank_order]);
}

}  // namespace closim::inline training
