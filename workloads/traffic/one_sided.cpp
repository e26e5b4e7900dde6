// MPI one-sided jobs: each rank gets a block from, or puts one to, each of its next k ranks.

#include "base/format.hpp"
#include "workloads/collectives/algorithms.hpp"
#include "workloads/traffic/traffic.hpp"

namespace closim::inline traffic {
namespace {

constexpr std::uint64_t most_blocks = 20'000'000;

struct OneSidedSpec {
  std::uint32_t ranks = 0;
  std::uint32_t neighbors = 1;
  Bytes size;
  bool put = false;
  std::optional<std::uint8_t> broadcast = {};  // the algorithm, if blocks are broadcast instead
};

Names method_choices() {
  Names names = algorithms_for(CollectiveOp::broadcast);
  names.insert(names.begin(), "rma");
  return names;
}

void add_accesses(const OneSidedSpec& spec, Workload& workload) {
  for (std::uint32_t rank = 0; rank < spec.ranks; ++rank) {
    for (std::uint32_t distance = 1; distance <= spec.neighbors; ++distance) {
      workload.programs[rank].add({.kind = spec.put ? OpKind::put : OpKind::get,
                                   .purpose = Purpose::traffic,
                                   .peer = peer_offset(rank, (rank + distance) % spec.ranks),
                                   .size = spec.size});
    }
  }
}

void add_broadcasts(const OneSidedSpec& spec, Workload& workload) {
  for (std::uint32_t owner = 0; owner < spec.ranks; ++owner) {
    std::vector<TpGroupId> members;
    for (std::uint32_t distance = 0; distance <= spec.neighbors; ++distance)
      members.emplace_back((owner + (spec.put ? distance : spec.ranks - distance)) % spec.ranks);
    const std::uint32_t grouping = workload.add_group(members);
    for (const TpGroupId member : members) {
      workload.programs[member.value].add(
          {.kind = OpKind::collective,
           .purpose = Purpose::collective,
           .collective = {CollectiveOp::broadcast, *spec.broadcast, NcclProtocol::none},
           .grouping = grouping,
           .size = spec.size});
    }
  }
}

const Schema& one_sided_schema() {
  static const Schema schema{
      .name = "one_sided",
      .keys = {
          choice_key("op", &OneSidedSpec::put, "get",
                     "Whether each rank (process) reads a block of data from each neighbor (get), or writes "
                     "its own to them (put).",
                     {"get", "put"}),
          {"size", &OneSidedSpec::size, required,
           "The size of the block of data that a rank gets from, or puts to, each neighbor."},
          {"neighbors", &OneSidedSpec::neighbors, "1",
           "How many neighbors each rank has. With 2, those of rank 5 are 6 and 7; the last rank wraps "
           "around to 0.",
           1},
          {"ranks", &OneSidedSpec::ranks, Type::count_or_auto, "",
           "How many ranks (processes, one on each GPU) take part. The default is all free GPUs.", 2},
          choice_key("method", "rma",
                     "How blocks travel: rma makes one remote access for each block and neighbor. The others "
                     "are ways to broadcast each block to the ranks that want it.",
                     method_choices()),
      }};
  return schema;
}

class OneSidedWork final : public WorkOf<OneSidedSpec> {
 public:
  using WorkOf::WorkOf;

  [[nodiscard]] Workload build(const JobContext& context) const override {
    Workload workload(context.setting());
    workload.give_each_rank_a_program(ranks);
    if (spec.broadcast) {
      add_broadcasts(spec, workload);
    } else {
      add_accesses(spec, workload);
    }
    return workload;
  }

  [[nodiscard]] Footprint footprint(std::uint32_t /*gpus_per_domain*/,
                                    std::uint32_t queue_pairs) const override {
    return {.flows = 1.0 * ranks * queue_pairs * spec.neighbors, .operations = 1.0 * ranks * spec.neighbors};
  }
};

std::shared_ptr<const Work> read_one_sided(WorkRequest request) {
  Section& section = request.keys;
  OneSidedSpec spec;
  section.derive(spec, "ranks", std::max(request.offered, 2U));
  section.read(spec);
  if (section.choice("method") > 0) spec.broadcast = algorithm_named(section.text("method"));
  if (spec.neighbors >= spec.ranks) {
    section.fail("neighbors", fmt::format("a rank has only {}; ask for that many or fewer",
                                          format_count(spec.ranks - 1, "neighbor")));
  }
  if (std::uint64_t{spec.neighbors} * spec.ranks > most_blocks) {
    section.fail("neighbors",
                 fmt::format("that makes over {} flows at once; ask for fewer", format_count(most_blocks)));
  }
  return std::make_shared<OneSidedWork>(spec);
}

}  // namespace

JobKind one_sided_kind() {
  return {"one_sided",
          "A job of MPI remote reads (gets) or writes (puts) between neighboring ranks (processes).",
          one_sided_schema(), read_one_sided};
}

}  // namespace closim::inline traffic
