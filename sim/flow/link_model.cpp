#include "sim/flow/link_model.hpp"

#include <unordered_map>

namespace closim {

LinkModel::LinkModel(const Router& router, const Transport& transport, Limits limits) {
  const Fabric& fabric = router.fabric();
  capacities_.resize((limits == Limits::all_links ? fabric.links() : fabric.host_links()).size());
  for (const LinkId link : capacities_.ids()) {
    capacities_[link] = fabric.type(link).speed.bytes_per_second() *
                        (fabric.is_nvlink(link) ? transport.scale_up.efficiency : 1);
  }
  if (router.sprays() && limits == Limits::all_links) form_pools(fabric);
}

void LinkModel::form_pools(const Fabric& fabric) {
  pool_of_.resize(capacities_.size());
  pool_size_.resize(capacities_.size());
  std::unordered_map<std::uint64_t, LinkId> first_between;
  const auto twin = [&](NodeId node) { return std::uint64_t{fabric.nodes()[node].twin.value}; };
  for (const LinkId link : fabric.links()) {
    LinkId pool = link;
    if (link >= fabric.host_links().last) {
      pool = first_between.try_emplace(twin(fabric.from(link)) << 32U | twin(fabric.to(link)), link)
                 .first->second;
    }
    pool_of_[link] = pool;
    ++pool_size_[pool];
    if (pool != link) capacities_[pool] += capacities_[link];
  }
}

}  // namespace closim
