#include "sim/operations/remedies.hpp"

#include <fmt/core.h>
#include <cmath>

#include "base/format.hpp"

namespace closim::inline operations {

std::vector<OperationsChange> list_remedies(const OperationsSpec& spec, const CheckpointCycle& cycle,
                                            bool has_single_ports) {
  std::vector<OperationsChange> changes;
  const auto add = [&](std::string_view name, std::string change,
                       std::vector<std::string> settings) -> OperationsChange& {
    for (std::string& setting : settings) setting.insert(0, "operations.");
    return changes.emplace_back(OperationsChange{{name, std::move(change), std::move(settings)}, spec});
  };
  if (spec.spare_hosts) {
    OperationsChange& change = add("spares", "Never run out of spares", {"spares=unlimited"});
    change.spec.spare_hosts.reset();
    change.changes_failures = true;
  }
  const CheckpointSpec& checkpoint = spec.checkpoint;
  if (checkpoint.interval)
    add("interval", "Checkpoint at Young and Daly's interval", {"checkpoint.interval=auto"})
        .spec.checkpoint.interval.reset();
  if (checkpoint.stall) {
    const Duration half = *checkpoint.stall / 2;
    add("storage", "Halve the checkpoint's stall", {fmt::format("checkpoint.stall={}s", half.seconds())})
        .spec.checkpoint.stall = half;
  } else if (checkpoint.storage) {
    const StorageSpec faster{checkpoint.storage->write * 2, checkpoint.storage->read * 2,
                             checkpoint.storage->host * 2};
    const auto setting = [](std::string_view key, BitRate rate) {
      return fmt::format("storage.{}={}GB/s", key, rate.bytes_per_second() / 1e9);
    };
    add("storage", "Double the storage's rates",
        {setting("write", faster.write), setting("read", faster.read), setting("host", faster.host)})
        .spec.checkpoint.storage = faster;
    if (!checkpoint.overlap)
      add("storage", "Write checkpoints behind training", {"checkpoint.overlap=true"})
          .spec.checkpoint.overlap = true;
  }
  const Duration half = Duration::from_seconds(std::round(cycle.restart.seconds() / 2));
  add("restart time", "Halve the restart time, to " + format_duration(half.seconds()),
      {fmt::format("restart={}s", half.seconds())})
      .spec.checkpoint.restart = half;
  if (has_single_ports) {
    // Planes make another fabric. They gain no more than if the network never failed.
    OperationsChange& change = add("planes", "Split each NIC over several planes", {});
    change.spec.failures.drop_network_failures();
    change.changes_failures = true;
  }
  return changes;
}

}  // namespace closim::inline operations
