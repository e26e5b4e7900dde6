// Decides which of a real fabric's hosts have GPUs. A dump does not say, so the scenario does, or else they
// are the hosts that look like the typical one.
#pragma once

#include "topology/import/inventory.hpp"

namespace closim::inline imports {

// Applies the fabric's `gpu_hosts` and `storage_hosts`.
void read_host_roles(Section& fabric, Inventory& inventory);

// The kind of host that accounts for the most adapters, and the speed that carries the most of its bandwidth.
struct TypicalHost {
  std::uint32_t adapters = 1;
  BitRate speed;
};
TypicalHost typical_host(const Inventory& inventory);

// As a scenario's `host`.
std::string host_as_slurm_has_it(const SlurmGpus& gpus, TypicalHost typical);
// Warns if Slurm's file counts other GPUs than the host has.
void check_against_slurm(const HostSpec& host, const Location& host_at, Inventory& inventory);

// Takes the GPUs from the hosts that are unlike one with these adapters, and warns of them.
void leave_out_unlike_hosts(Inventory& inventory, TypicalHost typical);

// Marks what each GPU host with fewer than so many adapters has lost, and warns of it.
void find_dead_adapters(Inventory& inventory, std::uint32_t adapters);

}  // namespace closim::inline imports
