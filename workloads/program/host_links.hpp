// The time for which a phase's edges keep the busiest of the hosts' links, or of their connections, sending.
// That is the phase's sending time where nothing else holds it back.
#pragma once

#include <memory_resource>

#include "workloads/program/job_context.hpp"

namespace closim::inline program {

class HostLinks {
 public:
  HostLinks(const Fabric& fabric, const MessageCosts& costs, const Phase& phase);

  // In seconds.
  [[nodiscard]] double busiest() const { return busiest_; }
  // These two take a transfer's index in the phase. Transfers go at one rate, so a smaller one ends sooner.
  [[nodiscard]] float sending_alone(std::size_t index) const;
  [[nodiscard]] std::uint32_t edges_over_fabric(std::size_t index) const {
    return transfers_[index].crossing;
  }

 private:
  struct Summary {
    Bytes largest_edge = {};
    std::uint32_t crossing = 0;
  };

  // Returns whether the edge crosses the fabric.
  bool add(const Edge& edge, const Transfer& transfer);
  void load(double& total, double seconds) {
    busiest_ = std::max(busiest_, total += seconds);
    slowest_edge_ = std::max(slowest_edge_, seconds);
  }
  void load(LinkId link, double seconds) { load(seconds_[link.value], seconds); }

  const Fabric& fabric_;
  const MessageCosts& costs_;
  const Phase& phase_;
  const LibraryCosts& library_;
  std::vector<Summary> transfers_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::uint32_t, double> seconds_{&memory_};
  std::map<ConnectionKey, double> connection_seconds_;
  Bytes largest_edge_{1};
  double busiest_ = 0;
  double slowest_edge_ = 0;
};

}  // namespace closim::inline program
