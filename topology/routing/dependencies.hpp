// The channel dependency graph (Dally and Seitz). A turn is a link into a switch and a link out of it that
// some route takes in a row. A cycle of turns is a credit loop: each link can fill and wait for the next.
// The search for cycles is our own, because dfsssp resumes it after breaking each one.
#pragma once

#include <atomic>

#include "topology/routing/subnet.hpp"

namespace closim::inline routing {

class Dependencies {
 public:
  explicit Dependencies(const Fabric& fabric);

  // `out` leaves the switch that `in` arrives at.
  [[nodiscard]] std::size_t turn(LinkId in, LinkId out) const { return first_turn_[in] + slot_[out]; }
  // The number of routes that take a turn.
  std::uint32_t& routes(std::size_t turn) { return routes_[turn]; }
  // Threads may mark turns at once.
  void mark(LinkId in, LinkId out) {
    const std::atomic_ref count(routes_[turn(in, out)]);
    if (count.load(std::memory_order_relaxed) == 0) count.store(1, std::memory_order_relaxed);
  }

  // The links of a cycle, or none. The search goes on from where it stopped, so turns may be emptied between
  // calls but not added.
  std::vector<LinkId> next_cycle();

 private:
  enum class State : std::uint8_t { unseen, on_path, cleared };

  LinkId next_open_turn(LinkId in);

  const Fabric& fabric_;
  IdVector<LinkId, std::size_t> first_turn_;
  IdVector<LinkId, Slot> slot_;
  std::vector<std::uint32_t> routes_;
  IdVector<LinkId, State> state_;
  IdVector<LinkId, std::uint32_t> turns_cleared_;
  LinkId start_;
};

}  // namespace closim::inline routing
