// Picks each collective's algorithm and protocol as NCCL does, and estimates a call's time.
#pragma once

#include "workloads/program/job_context.hpp"
#include "workloads/program/program.hpp"

namespace closim::inline collectives {

// Settles whatever is `automatic`. On transport ideal, that is the textbook algorithm.
Collective pick_algorithm(const CollectiveCall& call);

// Of the algorithm that pick_algorithm() gives, for all its repeats, from the members' own links and
// connections. It knows nothing of the load between them.
Time tuned_time(CollectiveCall call);

// Makes the workload's sends NCCL's, each in a communicator of its two ranks, as PyTorch's isend makes them.
void send_with_nccl(Workload& workload, const JobContext& context);

// Settles every collective of a workload. A program that several groups run is tuned for the first.
void tune(Workload& workload, const JobContext& context);

}  // namespace closim::inline collectives
