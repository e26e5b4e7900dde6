// What the executor works out about a job's operations before it runs them, so that it can skip work.
//
// Calls repeat: a pipeline stage sends the same message to the same peer for every microbatch. Such
// operations share a *signature*, and their transfers are planned once.
//
// The members of a collective all leave it at the same instant. If they run one program at one speed, they go
// on in *lockstep* until they need something else, such as a message. An expert group does so through all of
// a stage's layers, and the executor runs those operations once for the whole group.
#pragma once

#include "workloads/program/program.hpp"

namespace closim::inline executor {

using SignatureId = Id<struct SignatureTag>;

struct OpTraits {
  SignatureId signature;  // invalid unless its program repeats the call
  bool is_last = false;   // nothing waits for it
  // For a group in lockstep.
  bool begins_together = false;
  bool ends_together = false;
  bool members_go_on = false;  // it ends together, and is the last or has a successor that begins apart
};

using ProgramTraits = IdVector<OpId, OpTraits>;

struct WorkloadTraits {
  WorkloadTraits(const Workload& workload, bool find_signatures, bool find_lockstep);

  std::vector<ProgramTraits> programs;
  // The members of each communicator that can go in lockstep. All are of one grouping.
  std::vector<const std::vector<TpGroupId>*> lockstep_groups;
  // Sends and collectives, over all TP groups.
  std::uint64_t calls = 0;
  std::uint64_t repeated_calls = 0;
  // Likewise. The workload has ended when all of the last ones have.
  std::uint64_t ops = 0;
  std::uint64_t last_ops = 0;
};

}  // namespace closim::inline executor
