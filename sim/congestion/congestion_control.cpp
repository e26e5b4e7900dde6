#include "sim/congestion/congestion_control.hpp"

#include <array>

namespace closim::inline congestion {

std::span<const CongestionScheme* const> congestion_schemes() {
  static constexpr std::array schemes = {
      &dcqcn_hpcc, &dcqcn_paper, &dcqcn_simai, &nscc, &rccc, &nscc_with_rccc, &no_congestion_control,
  };
  return schemes;
}

}  // namespace closim::inline congestion
