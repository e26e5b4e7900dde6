#include "topology/routing/dependencies.hpp"

namespace closim::inline routing {

Dependencies::Dependencies(const Fabric& fabric)
    : fabric_(fabric),
      first_turn_(fabric.links().size()),
      slot_(number_slots(fabric)),
      state_(first_turn_.size()),
      turns_cleared_(first_turn_.size()),
      start_(fabric.host_links().last) {
  std::size_t turns = 0;
  for (LinkId link = start_; link < fabric.links().last; ++link) {
    first_turn_[link] = turns;
    turns += fabric.links_from(fabric.to(link)).size();
  }
  routes_.resize(turns);
}

LinkId Dependencies::next_open_turn(LinkId in) {
  const std::span<const LinkId> outs = fabric_.links_from(fabric_.to(in));
  for (std::uint32_t& slot = turns_cleared_[in]; slot < outs.size(); ++slot) {
    if (routes_[first_turn_[in] + slot] > 0 && state_[outs[slot]] != State::cleared) return outs[slot];
  }
  return {};
}

std::vector<LinkId> Dependencies::next_cycle() {
  for (; start_ < fabric_.links().last; ++start_) {
    for (std::vector<LinkId> path = {start_}; !path.empty();) {
      state_[path.back()] = State::on_path;
      const LinkId next = next_open_turn(path.back());
      if (!next.valid()) {
        state_[path.back()] = State::cleared;
        path.pop_back();
      } else if (state_[next] == State::unseen) {
        path.push_back(next);
      } else {
        for (const LinkId link : path) state_[link] = State::unseen;
        return {std::ranges::find(path, next), path.end()};
      }
    }
  }
  return {};
}

}  // namespace closim::inline routing
