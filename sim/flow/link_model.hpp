// The fabric's links as the solver sees them.
//
// Sprayed traffic loads the links between two sets of twin switches equally, so they act as one pool. A
// pool's first link stands for it, with the capacity of all.
#pragma once

#include <cstdint>

#include "sim/transport.hpp"
#include "topology/routing/router.hpp"

namespace closim {

enum class Limits : std::uint8_t { all_links, host_links };

class LinkModel {
 public:
  LinkModel(const Router& router, const Transport& transport, Limits limits);

  // In bytes a second. Links that set no limit are left off the end.
  [[nodiscard]] const IdVector<LinkId, double>& capacities() const { return capacities_; }
  [[nodiscard]] bool limits(LinkId link) const { return link.value < capacities_.size(); }
  [[nodiscard]] LinkId pool_of(LinkId link) const { return pool_of_.empty() ? link : pool_of_[link]; }
  // The part of its pool's traffic that a link carries.
  [[nodiscard]] double share(LinkId link) const {
    return pool_of_.empty() ? 1 : 1.0 / pool_size_[pool_of_[link]];
  }

 private:
  void form_pools(const Fabric& fabric);

  IdVector<LinkId, double> capacities_;
  IdVector<LinkId, LinkId> pool_of_;
  IdVector<LinkId, std::uint32_t> pool_size_;
};

}  // namespace closim
