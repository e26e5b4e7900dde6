// Which rank holds which part of a training job. A rank's number has a digit for each dimension.
#pragma once

#include <initializer_list>

#include "workloads/program/program.hpp"

namespace closim::inline training {

// The expert dimension is the data-parallel replicas that together hold whole sets of experts, and `data` is
// what is left of the replicas.
enum class Dimension : std::uint8_t { tensor, context, expert, pipeline, data };

inline constexpr auto dimension_names = std::to_array<std::string_view>({"tp", "cp", "ep", "pp", "dp"});

using RankOrder = std::array<Dimension, 5>;  // innermost first

RankOrder read_rank_order(Section& training);

class RankLayout {
 public:
  // `sizes` is by dimension.
  RankLayout(const RankOrder& order, const std::array<std::uint32_t, 5>& sizes);

  [[nodiscard]] std::uint32_t stride(Dimension dimension) const {
    return strides_.at(static_cast<std::size_t>(dimension));
  }
  [[nodiscard]] std::uint32_t size(Dimension dimension) const {
    return sizes_.at(static_cast<std::size_t>(dimension));
  }
  [[nodiscard]] std::uint32_t digit(std::uint32_t rank, Dimension dimension) const {
    return rank / stride(dimension) % size(dimension);
  }
  // Groups the ranks that differ only in these dimensions.
  [[nodiscard]] Grouping grouping(std::initializer_list<Dimension> dimensions) const;

 private:
  RankOrder order_;
  std::array<std::uint32_t, 5> sizes_;
  std::array<std::uint32_t, 5> strides_ = {};
  std::uint32_t ranks_ = 1;
};

}  // namespace closim::inline training
