#include "workloads/training/rank_layout.hpp"

namespace closim::inline training {

RankOrder read_rank_order(Section& training) {
  const Names names(dimension_names.begin(), dimension_names.end());
  std::string text = training.joined_text("rank_order", '-');
  std::ranges::replace_if(
      text, [](char c) { return c == ',' || c == ' ' || c == '_'; }, '-');
  std::vector<Dimension> order;
  const auto place_of = [&](Dimension dimension) { return std::ranges::find(order, dimension); };
  for (const std::string_view word : split(text, '-')) {
    if (word.empty()) continue;
    const auto index = find_name(word, names);
    if (!index || place_of(static_cast<Dimension>(*index)) != order.end()) {
      training.fail("rank_order",
                    fmt::format("{} is {}; name tp, cp, ep, pp and dp once each, as in tp-cp-ep-dp-pp",
                                quote(word), index ? "there twice" : "no dimension"));
    }
    order.push_back(static_cast<Dimension>(*index));
  }
  for (const Dimension dimension : {Dimension::tensor, Dimension::pipeline, Dimension::data}) {
    if (place_of(dimension) == order.end())
      training.fail("rank_order", fmt::format("the order lacks {}; add it, as in tp-cp-ep-dp-pp",
                                              names[static_cast<std::size_t>(dimension)]));
  }
  if (place_of(Dimension::context) == order.end())
    order.insert(place_of(Dimension::tensor) + 1, Dimension::context);
  if (place_of(Dimension::expert) == order.end()) order.insert(place_of(Dimension::data), Dimension::expert);
  RankOrder whole = {};
  CLOSIM_ASSERT(order.size() == whole.size());
  std::ranges::copy(order, whole.begin());
  return whole;
}

RankLayout::RankLayout(const RankOrder& order, const std::array<std::uint32_t, 5>& sizes)
    : order_(order), sizes_(sizes) {
  for (const Dimension dimension : order) {
    strides_.at(static_cast<std::size_t>(dimension)) = ranks_;
    ranks_ *= size(dimension);
  }
}

Grouping RankLayout::grouping(std::initializer_list<Dimension> dimensions) const {
  return Grouping::by(ranks_, [&](std::uint32_t rank) {
    std::uint32_t group = 0;
    std::uint32_t groups = 1;
    for (const Dimension dimension : order_) {
      if (std::ranges::find(dimensions, dimension) != dimensions.end()) continue;
      group += groups * digit(rank, dimension);
      groups *= size(dimension);
    }
    return group;
  });
}

}  // namespace closim::inline training
