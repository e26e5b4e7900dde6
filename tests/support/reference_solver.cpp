#include "support/reference_solver.hpp"

#include <algorithm>
#include <limits>

namespace closim::tests {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

// Each round finds the link that fills first if all rising rates rise together, and freezes its flows.
std::vector<double> reference_rates(const std::vector<double>& capacities,
                                    const std::vector<WeightedPath>& paths) {
  std::vector<double> rates(paths.size(), infinity);
  while (std::ranges::count(rates, infinity) > 0) {
    std::vector<double> spare = capacities;
    std::vector<double> rising(capacities.size());
    for (std::size_t flow = 0; flow < paths.size(); ++flow) {
      for (const auto& [link, weight] : paths[flow]) {
        rates[flow] == infinity ? rising[link] += weight : spare[link] -= weight * rates[flow];
      }
    }
    std::size_t full = 0;
    double level = infinity;
    for (std::size_t link = 0; link < capacities.size(); ++link) {
      if (rising[link] == 0 || spare[link] / rising[link] >= level) continue;
      level = spare[link] / rising[link];
      full = link;
    }
    for (std::size_t flow = 0; flow < paths.size(); ++flow) {
      const bool crosses =
          std::ranges::any_of(paths[flow], [&](const auto& use) { return use.first == full; });
      if (crosses && rates[flow] == infinity) rates[flow] = level;
    }
  }
  return rates;
}

std::vector<double> reference_finish_times(const std::vector<double>& capacities,
                                           const std::vector<ReferenceFlow>& flows) {
  std::vector<double> finish(flows.size(), infinity);
  std::vector<double> sent(flows.size());
  for (double now = 0; std::ranges::count(finish, infinity) > 0;) {
    std::vector<std::size_t> active;
    std::vector<WeightedPath> paths;
    double next = infinity;
    for (std::size_t flow = 0; flow < flows.size(); ++flow) {
      if (flows[flow].start > now) {
        next = std::min(next, flows[flow].start);
      } else if (finish[flow] == infinity) {
        active.push_back(flow);
        paths.push_back(flows[flow].path);
      }
    }
    const std::vector<double> rates = reference_rates(capacities, paths);
    const auto end_of = [&](std::size_t i) {
      return now + (flows[active[i]].bytes - sent[active[i]]) / rates[i];
    };
    for (std::size_t i = 0; i < active.size(); ++i) next = std::min(next, end_of(i));
    for (std::size_t i = 0; i < active.size(); ++i) {
      if (end_of(i) <= next) finish[active[i]] = next;
      sent[active[i]] += rates[i] * (next - now);
    }
    now = next;
  }
  return finish;
}

}  // namespace closim::tests
