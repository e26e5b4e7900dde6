// Every pair of an all-to-all is in flight at once, so its size has a limit.
#include "workloads/collectives/algorithms.hpp"

#include "base/format.hpp"

namespace closim::inline collectives {

std::uint64_t peers_at_once(const Collective& collective, std::uint32_t members,
                            std::uint32_t gpus_per_domain) {
  if (collective.op != CollectiveOp::alltoall && collective.op != CollectiveOp::alltoallv) return 0;
  const bool every_pair =
      collective.algorithm == Collective::automatic || collective.algorithm == algorithm_named("direct");
  return every_pair ? members - 1 : divide_up(members, gpus_per_domain);
}

void refuse_too_many_pairs(std::uint64_t pairs, const Location& where, std::string_view fix) {
  if (pairs <= most_pairs) return;
  throw InputError(
      where,
      fmt::format("this all-to-all is {} flows at once, about {} of memory, and the limit is {} flows; {}",
                  format_count(pairs), format_bytes(static_cast<double>(pairs) * bytes_per_flow),
                  format_count(most_pairs), fix));
}

}  // namespace closim::inline collectives
