// Broadcasts made of whole messages. A reduce is the same, backward.

#include "workloads/collectives/planners.hpp"

namespace closim::inline collectives {
namespace {

void add_branch(const CollectiveCall& call, std::size_t nearer, std::size_t farther, TransferList& list) {
  if (call.collective.op == CollectiveOp::reduce) std::swap(nearer, farther);
  list.add_message(call.members[nearer], call.members[farther], call.size);
}

}  // namespace

void add_linear(const CollectiveCall& call, TransferList& list) {
  for (std::size_t rank = 1; rank < call.members.size(); ++rank) {
    add_branch(call, 0, rank, list);
    close_phase(call, Kernel::point_to_point, list);
  }
}

// The longest jump comes first, so that the many last messages stay near.
void add_binomial(const CollectiveCall& call, TransferList& list) {
  const std::size_t ranks = call.members.size();
  const std::size_t longest = std::bit_ceil(ranks) / 2;
  for (std::size_t round = 1; round <= longest; round *= 2) {
    const std::size_t jump = call.collective.op == CollectiveOp::reduce ? round : longest / round;
    for (std::size_t rank = 0; rank + jump < ranks; rank += 2 * jump)
      add_branch(call, rank, rank + jump, list);
    close_phase(call, Kernel::point_to_point, list);
  }
}

}  // namespace closim::inline collectives
