// What the executor works out about a job's operations before it runs them, so that it can skip work.
//
// Calls repeat: a pipeline stage sends the same message to the same peer for every microbatch. Such
// operations share a *signature*, and their transfers are planned once.
//
// An expert group meets in an all-to-all several times in each layer, so its members cannot drift apart. It
// runs as one *gang*, as the ranks of a TP group do: it leaves each operation when its last member does.
// `tolerance: 0` runs each member apart.
#pragma once

#include "workloads/program/program.hpp"

namespace closim::inline executor {

using SignatureId = Id<struct SignatureTag>;

struct OpTraits {
  SignatureId signature;  // invalid unless its program repeats the call
  bool is_last = false;   // nothing waits for it
};

using ProgramTraits = IdVector<OpId, OpTraits>;

// The communicators of one grouping that share gangs. They start together, when all those gangs have come.
struct Meeting {
  std::vector<std::uint32_t> communicators;
  std::uint32_t gangs = 0;
};

struct WorkloadTraits {
  WorkloadTraits(const Workload& workload, bool find_signatures, bool find_gangs);

  std::vector<ProgramTraits> programs;
  const Grouping* gangs = nullptr;  // if there are any, every TP group is in one
  // With gangs: by grouping. `meeting_of` gives the place of each communicator's.
  std::vector<std::vector<Meeting>> meetings;
  std::vector<std::vector<std::uint32_t>> meeting_of;
  // Sends and collectives, over all TP groups or gangs.
  std::uint64_t calls = 0;
  std::uint64_t repeated_calls = 0;
  // Likewise. The workload has ended when all of the last ones have.
  std::uint64_t ops = 0;
  std::uint64_t last_ops = 0;
};

}  // namespace closim::inline executor
