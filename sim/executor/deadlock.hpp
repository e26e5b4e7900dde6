// Says who waits for what when programs can go no further.
#pragma once

#include "sim/executor/pending_collectives.hpp"
#include "sim/network/edge_router.hpp"

namespace closim::inline executor {

std::string describe_deadlock(const std::map<SubmissionId, Submission>& running,
                              const PendingCollectives& collectives);
// Names a pair of ranks, among the edges of a stalled transfer, that the network does not join.
std::string describe_cut(const PlacedJob& job, std::span<const Edge> edges, const EdgeRouter& router);

}  // namespace closim::inline executor
