#include "support/random_scenarios.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <bit>

#include "support/property.hpp"

namespace closim::tests {
namespace {

std::string placed_job(const std::string& placement, const std::string& work) {
  return fmt::format(
      "{{{}, start: {}us, placement: {}}}", work, draw(0, 1) * draw(0, 50),
      placement.empty() ? draw_one({"packed", "random", "{strategy: fragmented, fragment: 2}"}) : placement);
}

}  // namespace

std::string draw_one(const std::vector<std::string>& choices) {
  return choices.at(draw(0, static_cast<std::uint32_t>(choices.size()) - 1));
}

RandomFabric draw_fabric(bool non_blocking) {
  const std::uint32_t gpus = 1U << draw(0, 2);
  const std::uint32_t planes = draw(1, 2);
  const std::uint32_t down = 4 * draw(1, 3);
  const std::uint32_t parallel = draw(1, 2);
  const std::uint32_t up = non_blocking ? down : parallel * draw(2, 8);
  const std::uint32_t leaves = 4 * draw(1, 2);
  const std::uint32_t pods = draw(1, 3);
  const std::uint32_t spine_down = leaves * parallel;
  const std::string above = pods == 1
                                ? fmt::format("{{down: {}}}", spine_down)
                                : fmt::format("{{down: {}, up: {}}}, {{down: {}}}", spine_down,
                                              non_blocking ? spine_down : 2 * draw(1, 4), pods * draw(1, 2));
  const std::uint32_t hosts = down / gpus * leaves * pods;
  return {fmt::format("fabric: {{hosts: {}, host: {{gpus: {}, nics: {}, ports_per_nic: {}, nic_speed: 400G, "
                      "per_rack: 3, nvlink_domain: {}}}, planes: {}, rails: {}, link_latency: 100ns, levels: "
                      "[{{down: {}, up: {}}}, {}]}}\n",
                      hosts, gpus, gpus, planes, draw_one({"host", "rack"}), planes,
                      draw(0, 1) == 0 ? 1 : gpus, down, up, above),
          hosts * gpus};
}

std::string draw_network(const std::vector<std::string>& routings) {
  return fmt::format("network: {{transport: {}, routing: {}, queue_pairs: {}}}\nseed: {}\n",
                     draw_one({"roce", "ideal", "roce, window: 32KB"}), draw_one(routings), draw(1, 2),
                     draw(1, 1000));
}

std::string draw_faults(std::uint32_t within_us) {
  std::string faults;
  for (std::uint32_t count = draw(1, within_us > 0 ? 6 : 2); count > 0; --count) {
    const std::uint32_t at = draw(0, within_us);
    faults += fmt::format("{{random_{}: {}%, speed: {}, at: {}us{}}}, ",
                          draw_one({"links", "links", "switches"}), draw(1, 8), draw_one({"0", "0", "50%"}),
                          at, within_us > 0 ? fmt::format(", until: {}us", at + draw(1, within_us)) : "");
  }
  return "faults: [" + faults + "]\n";
}

std::string draw_training(std::uint32_t gpus, const std::string& placement) {
  const std::uint32_t pp = 1U << draw(0, 2);
  const std::uint32_t tp = draw(1, 2);
  const std::uint32_t dp = std::bit_floor(std::clamp(gpus / pp / tp, 1U, 16U));
  const std::uint32_t ep = std::min(dp, 1U << draw(0, 3));
  return placed_job(
      placement,
      fmt::format(
          "training: {{model: {{layers: 8, hidden: 1024, heads: 8, vocab: 1000{}}}, sequence: 2048, tp: {}, "
          "pp: "
          "{}, "
          "dp: {}, global_batch: {}, zero: {}, schedule: {}{}}}",
          ep > 1 ? ", experts: 16" : "", tp, pp, dp, dp * pp * 2, pp == 1 ? draw(1, 3) : 1,
          pp == 1 ? "1f1b" : draw_one({"1f1b", "zero_bubble", "dualpipe_v"}),
          (ep > 1 ? fmt::format(", ep: {}, dispatcher: {}", ep, draw_one({"deepep", "alltoall"})) : "") +
              draw_one({"", "", ", stragglers: {share: 10%, slowdown: 1.2}"})));
}

std::string draw_traffic(std::uint32_t gpus, const std::string& placement) {
  return placed_job(placement,
                    draw(0, 1) == 0
                        ? fmt::format("traffic: {{pattern: {}, size: 2MB, spread: {}, ranks: {}}}",
                                      draw_one({"permutation", "shift", "poisson"}), draw(1, 10), gpus)
                        : fmt::format("collective: {{op: {}, size: 8MB, ranks: {}}}",
                                      draw_one({"allreduce", "alltoall"}), std::min(gpus, 24U)));
}

std::string draw_dense_traffic(std::uint32_t gpus) {
  return placed_job(
      "", fmt::format("traffic: {{pattern: poisson, size: 1MB, spread: 10, ranks: {}, flows_per_rank: "
                      "24, load: {}}}",
                      std::min(gpus, 16U), draw_one({"3", "100"})));
}

}  // namespace closim::tests
